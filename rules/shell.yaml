# What shell commands do. Each program comes with a pattern for every option that it may have. An option with its
# value is two words.

# Commands that Claude Code counts as a read of their one file. From recordings of 2.1.240 and 2.1.358.
printers:
  cat: [-n, --number]
  nl: []
  head: &lines ['-n ?\d+', '-\d+', '--lines[= ]\d+']
  tail: *lines
  sed: ['(-n|--quiet|--silent) \d+(,\d+)?p', '\d+(,\d+)?p -n']
# These take a pattern before the file, and count only as the whole command and with a hit.
searchers:
  grep: &plain_search ['-[niwxEFGPHh]+', '-[ABC] ?\d+', '--(after-|before-)?context=\d+', '--colou?r(=\w+)?',
    '--(line-number|ignore-case|word-regexp|line-regexp|extended-regexp|fixed-strings)']
  egrep: *plain_search
  fgrep: *plain_search
  rg: ['-[niwxFPHS]+', '-[ABC] ?\d+', '--(after-|before-)?context=\d+', '--color=\w+',
    '--(line-number|ignore-case|smart-case|word-regexp|fixed-strings)']
# Commands that may stand beside a printer.
bystanders: [echo, printf, "true"]

# Programs by which the model sees the text of a file, whether or not Claude Code counts that as a read.
show_text: [awk, bat, cat, cut, diff, egrep, fgrep, grep, head, jq, less, more, nl, rg, sed, sort, tac, tail, yq]
# Programs that make or change the files that they name, if a word starts with the option given here.
writers: {patch: "", tee: "", touch: "", sed: -i, perl: -pi}
# Programs that write only the last.
copiers: [cp, install, mv]

# How a command starts that prints a file with a number before each line.
numbering: [nl, cat -n]

# Programs that print what other people wrote on another machine, unless one of these words follows.
fetchers:
  {curl: [], wget: [], xh: [], lynx: [], w3m: [], Invoke-WebRequest: [], Invoke-RestMethod: [], iwr: [], irm: [],
   gh: &own_work [auth, checkout, checks, close, comment, create, edit, merge, ready, run, workflow], glab: *own_work}

# Variables that may be set for a program that only reads.
harmless_variables: [COLUMNS, LANG, LC_ALL, NO_COLOR, TZ]
# Programs that change no file, whatever their options, unless their output is redirected.
always_read: [cat, cd, diff, du, echo, grep, head, jq, ls, nl, printf, ps, pwd, sleep, stat, tail, "true", wc, which]
# Programs that change no file with these options. Any other may write, as `sed -i` and `git diff --output` do.
read_with:
  file: ['-[biL]+', '--mime(-type)?']
  # A script can write too, with `w`, so it has to be one that only prints lines.
  sed: ['-[Er]*n[Er]* (([\d$]+|/[^/]*/)(,(\+?\d+|\$|/[^/]*/))?p; ?)*([\d$]+|/[^/]*/)(,(\+?\d+|\$|/[^/]*/))?p']
  tree: ['-[adfhiCFs]+', '-[LIP]\d*', '--(dirsfirst|gitignore|noreport|prune|filelimit|charset)(=.*)?']
  rg: ['-[cilnosuvwxFHINPSU]+', '-[ABCMegmtT].*', '--', '--no-(heading|ignore|filename|messages|line-number)',
    '--(files|files-with-matches|count|hidden|json|multiline|only-matching|invert-match|heading)',
    '--(line-number|ignore-case|smart-case|word-regexp|fixed-strings)',
    '--(glob|iglob|type|type-not|color|max-count|max-columns|max-depth|sort|(after-|before-)?context)(=.*)?']
  git blame: &git ['-[abceilnpsuvwzEFMPqhoI]+', '-[ABCGLSUn]?\d*', '-[GLS].*', '--',
    '--(all|branch|cached|staged|check|exit-code|quiet|follow|graph|oneline|patch|reverse|short|others|verify)',
    '--(name-only|name-status|numstat|shortstat|summary|first-parent|merges|abbrev-ref|show-toplevel|git-dir)',
    '--(exclude-standard|ignored|ignore-all-space|line-number|abbrev-commit|no-(color|merges|patch|stat|ext-diff))',
    '--(stat|porcelain|format|pretty|date|since|until|after|before|author|grep|decorate|color|unified)(=.*)?',
    '--(diff-filter|max-count|untracked-files|word-diff)(=.*)?', '--symbolic-full-name']
  git diff: *git
  git grep: *git
  git log: *git
  git ls-files: *git
  git rev-parse: *git
  git show: *git
  git status: *git
# Of these, a program whose first argument is a script. It has to start with an option, whose pattern covers it.
scripted: [sed]

# A command runs tests if it is one of `programs`, or if one of `runners` is given a task whose name holds one of `tasks`.
tests:
  programs: [bats, ctest, cypress, jest, mocha, nextest, phpunit, pytest, rspec, tox, vitest, gotestsum, Invoke-Pester]
  runners: [bazel, bun, bundle, cargo, composer, dart, deno, dotnet, flutter, go, gradle, gradlew, just, make, mise, mix,
    mvn, mvnw, node, npm, npx, pnpm, poetry, python, python3, rails, rake, sbt, swift, task, uv, yarn, zig]
  tasks: [test, tests, unittest]
  # What may stand before the program, and the words that show that no test runs.
  wrappers: [time, timeout, env]
  installing: [install, add]
  listing: [--collect-only, --no-run, --list, --help]

# How a command is named in a report: by its first program that is none of `preparing`, and then by as many of its
# arguments as `words` says. A last word among `indirect` stands for the word after it too, as in `npm run build`, and
# no word follows one of `closing`.
names:
  preparing: [cd, pushd, popd, export, set, unset, source, ".", echo, printf, pwd, sleep, mkdir, "true", test, trap, for,
    case, function, continue, done, fi, foreach, Set-Location, Push-Location, Start-Sleep, Write-Host, Write-Output]
  leads: [sudo, time, timeout, env, nice, nohup, rtk, command, do, if, then, else, while, until, "!", "{"]
  words: {aws: 2, az: 2, bash: 1, bazel: 1, brew: 1, bun: 1, bundle: 1, bunx: 1, cargo: 1, composer: 1, dart: 1, deno: 1,
    docker: 1, dotnet: 1, flutter: 1, gcloud: 2, gh: 2, git: 1, go: 1, golangci-lint: 1, gradle: 1, gradlew: 1, helm: 1,
    just: 1, kubectl: 1, make: 1, mise: 1, mix: 1, mvn: 1, mvnw: 1, node: 1, npm: 1, npx: 1, pip: 1, pnpm: 1, poetry: 1,
    python: 1, python3: 1, rails: 1, rake: 1, sh: 1, swift: 1, task: 1, terraform: 1, uv: 1, uvx: 1, yarn: 1, zig: 1}
  indirect: [run, exec, compose, dlx]
  closing: [api]
  # The programs that build, test or install.
  building: [act, bazel, bun, bundle, bunx, cargo, cmake, composer, dart, deno, docker, dotnet, eslint, flutter, go,
    golangci-lint, gradle, gradlew, jest, just, make, mise, mix, mvn, mvnw, mypy, ninja, npm, npx, phpunit, pip, pnpm,
    poetry, pytest, rails, rake, rspec, ruff, swift, task, terraform, tox, tsc, uv, uvx, vitest, xcodebuild, yarn, zig]
  # These options take the next word as their value.
  with_value: [-C, -c, -e, -F, -R, -n, -w, --filter, --prefix, --cwd, --dir, --directory, --repo, --workspace]
