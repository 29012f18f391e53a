about: One install from a registry gives the status line, /ctx, the hooks and the hand-off.
interactive: true
versions: [2.1.296, 2.1.358]
model: claude-sonnet-4-6
files:
  stage/claude: {copy: target/prove/claude}
  stage/packages.tar: {copy: target/prove/packages.tar}
  stage/registry.cjs: {copy: tests/client/registry.cjs}
  market/.claude-plugin/marketplace.json: {copy: .claude-plugin/marketplace.json}
  app/CLAUDE.md: "Ask before you rename a table.\n"
setup: |
  cd ~/stage
  tar -xf packages.tar
  node registry.cjs packages ./claude plugin install ctxplan --marketplace ~/market
  rm -r ~/stage ~/.npm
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
