# What gives a secret away. Each list is one string of words; names are in lower case.

# A vendor's prefix, which at least 16 more letters, digits, `_`, `-` or `.` follow.
prefixes: >-
  sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxe- xoxp-
  xoxr- xoxs- xapp- AIza GOCSPX- ya29. pypi-Ag shpat_ shpss_ dop_v1_ doo_v1_ dckr_pat_ hvs. npm_ hf_ gsk_ AKIA ASIA SG.
  eyJ lin_api_ sbp_ sntrys_ ntn_ xai- pplx-
# Addresses whose path is the secret.
webhooks: hooks.slack.com/services/ discord.com/api/webhooks/ api.telegram.org/bot

# Words in a name. A password can be any word, so even one that looks ordinary is masked.
passwords: >-
  password passwd passphrase passcode contraseña contrasena senha passwort kennwort wachtwoord lösenord hasło haslo heslo
  şifre şifresi sifre пароль пароля паролем sandi khẩu المرور סיסמה
# The same in scripts whose words are not split at spaces alone, and the signs that mean "is" there.
unspaced: 密码 密碼 口令 パスワード 비밀번호 비번 รหัสผ่าน पासवर्ड
unspaced_links: ":：=是为為は는은"
# Short names for a password, which have other meanings too. A made-up value counts where it is assigned or linked.
short: pass pwd pw mdp parola
# The accounts whose password may follow a slash, as in "admin / …". Any mail address is one too.
accounts: admin Admin root
# The programs after which such an address is a place on another machine.
copiers: scp rsync sftp ssh git
# The words of commands that read a password from a pipe.
readers: [sudo -S, sudo -kS, sudo -Sk, --stdin passwd, --password-stdin, chpasswd]
# The value of one of these is masked if it is assigned, or looks made up.
secrets: >-
  secret token credential credentials creds clave bearer apikey api-key access-key secret-key private-key auth-key account-key
  signing-key encryption-key license-key -pass -pwd -pat
# These have everyday meanings too, so only a long, made-up value counts, and no commit id.
doubtful: key keys pass pwd pw auth basic authorization cookie session sessionid sid sig signature
# The words that can stand between a name and its value, as in "the password for staging is now".
links: is es was to ist é è est jest är adalah là это هي now - —
prepositions: for of de del para pour für для от
# What people say of a password, or write for its type, in the place of its value.
remarks: >-
  wrong incorrect correct invalid valid required missing empty expired optional weak strong set hashed encrypted stored
  right fine ok unchanged null none true false undefined string str the a an not too in being still reset changed sent
  used checked incorrecta correcta obligatoria falsch richtig erforderlich incorreta correta obrigatória faux requis
  fout onjuist неверный неправильный bcrypt scrypt argon2 argon2id pbkdf2 sha256 md5

# What a password follows in a command or a statement, after its first word. Without a space at its end, the password
# has to be attached.
options:
  {mysql: " -p", mysqldump: " -p", mysqladmin: " -p", mariadb: " -p", docker: " login * -p ", podman: " login * -p ",
   az: " login * -p ", sshpass: " -p ", mongo: " -p ", mongosh: " -p ", redis-cli: " -a ", sqlcmd: " -P ",
   ldapsearch: " -w ", IDENTIFIED: " BY "}
