about: One install, with no Node or npm, gives the bar, /ctx, the hooks and the hand-off.
interactive: true
versions: [2.1.296, 2.1.358]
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
  - say: /ctx plan
  - say: The release notes are in British English.
  - say: /ctx
  - say: /ctx why rename a table
  - say: /ctx compact the parcel helper
  - say: /ctx audit
  - say: Carry on.
  - compact:
  - say: /ctxplan:handoff the next release
