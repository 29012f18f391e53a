about: On a client without modules, the hooks of the installed plugin still work.
versions: [2.1.240]
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
files:
  stage/claude: {copy: target/prove/claude}
  stage/released.tar: {copy: target/prove/released.tar}
  bin/node: "#!/bin/sh\nexit 127\n"
  bin/npm: "#!/bin/sh\nexit 127\n"
  market/.claude-plugin/marketplace.json: {copy: .claude-plugin/marketplace.json}
  app/CLAUDE.md: "Ask before you rename a table.\n"
setup: |
  cd ~/stage
  tar --no-same-owner -xf released.tar
  git config --global "url.file://$PWD/released.insteadOf" https://github.com/OWNER/ctxplan.git
  PATH=~/bin:$PATH ./claude plugin install ctxplan --marketplace ~/market
  rm -rf ~/stage
steps:
  - say: The release notes are in British English.
  - say: Carry on.
  - compact:
