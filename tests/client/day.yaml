about: The bar follows a working day, and one key compacts.
interactive: true
model: claude-sonnet-4-6
env: {PATH: "/home/dev/bin:/usr/bin"}
args: [--plugin-dir, /home/dev/plugin]
files:
  bin/ctxplan: "#!/bin/sh\necho >>~/runs\nexec ~/ctxplan \"$@\"\n"
  ctxplan: {copy: target/debug/ctxplan}
  plugin.tar: {copy: target/prove/plugin.tar}
  app/a.css: {lines: 1500, line: ".a-{n} { margin: 0; padding: 0 }"}
  app/b.css: {lines: 1500, line: ".b-{n} { margin: 0; padding: 0 }"}
  app/c.css: {lines: 1500, line: ".c-{n} { margin: 0; padding: 0 }"}
setup: git init -q --template= -b main; tar -C ~ --no-same-owner -xf ~/plugin.tar
steps:
  - say: Keep the API as it is.
  - say: Thanks.
  - say: "!echo $(wc -l <~/runs) runs"
  - {say: Now the styles., calls: &styles [Read: app/a.css, Read: app/b.css, Read: app/c.css]}
  - keys: [/rewind, enter, up, enter, enter, ctrl-u]
  - {say: The styles again., calls: *styles}
  - {say: /model opus, choose: ["Yes"]}
  - say: /ctx compact the styles --all
  - keys: ["2"]
  - say: Carry on.
