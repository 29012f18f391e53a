//! What is masked as a secret, and what is left alone.

use ctxplan::internals::secrets::{MASK, mask};

/// Letters and digits that look random, made here so that no scanner finds a key in this file.
fn noise(length: usize) -> String {
    let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    (0..length)
        .map(|at| alphabet[(at * at * 7 + at * 29 + 3) % alphabet.len()])
        .collect()
}

fn assert_masked(template: &str, secret: &str) {
    let masked = template.replace('§', MASK);
    assert_eq!(mask(&template.replace('§', secret)), masked);
    assert_eq!(mask(&masked), masked);
}

#[test]
fn masks_by_shape() {
    let block = |edge: &str| format!("-----{edge} RSA PRIVATE {}-----", "KEY");
    for secret in [
        format!("sk-{}-{}", "ant", noise(30)),
        format!("gh{}_{}", "p", noise(36)),
        format!("AK{}{}", "IA", noise(16).to_uppercase()),
        format!("ey{0}{1}.ey{0}{1}.{1}", "J", noise(12)),
        format!("{}\r\n{}\r\n{}", block("BEGIN"), noise(20), block("END")),
        format!("{}/{}", noise(25), noise(14)),
    ] {
        assert_masked("try (§) now", &secret);
    }
}

#[test]
fn masks_by_name() {
    for template in [
        "DB_PASSWORD=§ make",
        "{\"api_key\": \"§\", \"n\": 1}",
        "clientSecret: '§'",
        "The password is §.",
        "the password for staging is §, thanks",
        "la contraseña es §",
        "Authorization: Bearer §",
        "postgres://admin:§@db/app",
        "login --password § -v",
        "[\"--api-key\", \"§\"]",
        "curl -u admin:§ host",
        "/cb?access_token=§&x=1",
    ] {
        assert_masked(template, &["hunter", "2222"].concat());
    }
    assert_masked("password = \"§\"", "two words");
    assert_masked("PASSWORD=§", "plain");
    assert_masked("my password is §", "swordfish");
    assert_masked("redis://:§@cache", "p@ss");
}

#[test]
fn leaves_the_rest_alone() {
    for text in [
        "--- PASS: TestRPromptBreathingRoom2 (0.00s)",
        "Never change SORT_KEY=created_at, or the token 3f78685 fix",
        "component=session session_id=6d7bc55f-0000-4000-8000-000000000001",
        "wslpath -u 'C:/work' and docker run -p 3306:3306 mysql",
        "npm_config_registry_address",
        "The commit that broke auth is 3f786850e387550fdab836ed7e6dc881de23001b; fix auth: 73dec593",
        "after login run mkdir -p build/out, then mysql -u root -p mydb",
        "the primary key is user_id2",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "123e4567-e89b-12d3-a456-426614174000",
        "src/components/UserProfile2/AccountSettingsPanelV2.test.tsx",
        "/var/folders/Xk/9QzT4mW7bLp2RvN8cY5dH0000gn/T",
        "convertUtf8ToBase64StringWithPadding2",
        "The password is wrong and the token is expired.",
        "max_tokens=4096, token: String, password = input.password",
        "API_KEY=$API_KEY or api_key=<your-key>",
        "a bearer token, see https://example.com:8080/a@b",
        "git@example.com:shop/cart2.git, ssh me@example.com:2222, left-pad@1.3.0/lib2x",
        "pass: 120, fail: 0; echo done2 | tee log; le test passe: case_12",
        "SECRET_KEY=getenv(name) 密码 hash 函数",
        "密码是用 argon2 哈希的, パスワードは bcrypt でハッシュ化する",
        "Das Passwort ist falsch. A senha é obrigatória.",
        "scp a deploy@example.com:backup2024, then pass to worker-01; see admin/users2",
        "task-management-system-overview-page",
    ] {
        assert!(
            matches!(mask(text), std::borrow::Cow::Borrowed(_)),
            "{}",
            mask(text)
        );
    }
}

#[test]
fn masks_a_hexadecimal_key_only_where_it_is_named() {
    let hex = "0123456789abcdef".repeat(2);
    for template in [
        "the API key §",
        "token §",
        "STRIPE_KEY: §",
        "Authorization: Token §",
        "https://a.example/v1?key=§&n=1",
        "Cookie: sessionid=§; theme=dark",
        "X-Api-Key: §",
        "API_KEY_PROD=§",
        "GITHUB_PAT=§",
        "use § as the API key",
        "API key - §",
        "AccountKey=§;Suffix=x",
        "https://§@git.example/shop.git",
        "hooks.slack.com/services/§",
    ] {
        assert_masked(template, &hex);
    }
    assert_eq!(mask(&format!("revert {hex}")), format!("revert {hex}"));
}

#[test]
fn masks_a_password_that_a_program_takes() {
    for template in [
        "mysql -uroot -p§ shop",
        "docker login -u me -p § now",
        "sshpass -p '§' ssh",
        "redis-cli -a §",
        "password: § there",
        "SECRET_KEY=§",
        "DB_PASS=§",
        "MYSQL_PWD=§",
        "<password>§</password>",
        "IDENTIFIED BY '§'",
        "WITH PASSWORD '§'",
        r#"{\"password\":\"§\"}"#,
        "the password is now § and the user is me",
    ] {
        assert_masked(template, "marmalade");
    }
}

#[test]
fn masks_the_password_of_a_login_in_the_commonest_languages() {
    for template in [
        "user: admin pass: § on staging",
        "log in as admin@example.com / §.",
        "admin@example.com:§",
        "it is root / § there",
        "echo § | sudo -S ls",
        "echo '§' | docker login --password-stdin",
        "密码是§，谢谢",
        "パスワードは「§」です",
        "비밀번호: §",
        "पासवर्ड § है",
        "Пароль от базы: §",
        "le mot de passe est §",
        "das Kennwort ist §",
        "şifre: §",
        "password:\n§\n",
        "log in with admin/§",
        "sudo -S ls <<< §",
        "printf '§\\n' | sudo -S ls",
    ] {
        assert_masked(template, &["Tulip", "4711x"].concat());
    }
    assert_masked("SECRET_KEY=§ on staging", "a(b3x!9k2&z=q7w");
    assert_masked("SECRET_KEY = '§'", "a(b3x9k2");
    assert_masked("密码是§", "marmalade");
}
