about: On a client without modules, the hooks of the installed plugin still work.
versions: [2.1.240]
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
  - say: The release notes are in British English.
  - say: Carry on.
  - compact:
