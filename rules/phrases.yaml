# The cue words by which a sentence is read, per language. `Cue` in src/prose/cue.rs says what each list means.
#
# A list is one string of comma-separated phrases, none broken across lines. `a|b` offers a choice for one word.
# Write words in lower case, without accents or apostrophes: "dont", "jamas". The longest phrase wins.
# A key that ends in `_endings` tells the form of words that no list names; `any` fits every word.
# Each group in `synonyms` counts as one word when two wordings of an instruction are compared.

English:
  verb_endings: any
  negated_verb_endings: any
  not_verb_endings: ed, ing, s, ly
  ceased_endings: ing
  plural_endings: s
  past_endings: ed
  filler: >-
    please, pls, plz, pleas, kindly, ok, okay, also, and, but, so, just, oh, hey, yes, yeah, yep, well, btw, fyi,
    by the way, actually, anyway, again, seriously, thanks, thank you, great, good, cool, nice, right, alright, then,
    plus, really, absolutely, definitely, simply, claude, important, note, ps, for gods sake, got it, understood, ugh,
    one more thing, do, remember, remember that, keep in mind, keep in mind that, reminder, i said, i told you,
    i told you to, like|as i said, you can
  conjunction: and, but, so, then, please, pls
  appeal: please, pls, plz
  polite: can|could|would|will you, can|could we, would you mind
  address: >-
    you should|must|will|shall, you need|have|are to, youll, youre to, i want|need|expect you to, id like you to,
    i would like you to, make|be sure to, make sure you, ensure you, try to, try and, lets, we should|must,
    we need|have to, i want to, feel free to, u should|must, its important that you, it is important that you,
    its important to, i want us to, id appreciate it if you, i ask that you, the rule is, we want to,
    make sure that you, make sure we
  lasting: >-
    from|form now on|onward|onwards, from here on, from here on out, from this point, from this point on|forward,
    from today, going|moving forward|forwards, henceforth, hereafter, in future, in the future, for the future,
    starting now|today, for this session|conversation, rest of the|this session|conversation|chat, until further notice,
    until i say|tell, at all times, as a rule, as a general rule,
    throughout this|the|our session|conversation|project|chat, for future reference, for|in all future, for|in future,
    no exceptions, without exception, no matter what, ever again, next time, under any circumstances, whatever you do,
    for the rest|remainder|duration of the|this|our session|conversation|chat|project|work|task,
    for this|the whole|entire session|conversation|project, for the rest of today, in this session, permanently,
    whatever happens
  this_session: >-
    this|the|our|whole|entire session|conversation|chat, this task|refactor|pr|branch|migration, today, until
  personal: >-
    answers, replies, responses, explanations, reply|respond|answer in|only|briefly|concisely,
    apologize|apologizing|apologise|apologising,
    apologies, preamble, flattery, pleasantries, call|address me, talk|speak to me, be concise|brief|terse|direct|blunt
  recurring: >-
    wherever, before|after|with|on every|each|any,
    before committing|commiting|pushing|merging|deleting|installing|making|running|editing|changing|touching|adding,
    before you commit|push|merge|delete|install|make|run|edit|change|touch|add|say|tell|call|finish|open|hand|mark,
    before commits|saying|opening|finishing|marking|declaring, after editing|changing|edits|changes,
    after you edit|change|modify|touch, when you, when i say|ask|type|write|paste|give|send,
    when writing|adding|editing|creating|making|changing|committing|naming|reviewing|working|touching|refactoring,
    when in doubt, when unsure|possible, where possible, if in doubt, if unsure, if youre unsure|uncertain|stuck,
    if youre not sure, if you are unsure|uncertain, if you are not sure, if|when a|an|any|something|anything,
    if i say|ask|type, unless i|asked|told|explicitly|absolutely,
    without asking|checking|telling|permission|approval|confirming, without my, by default, in general, generally,
    in|for|on this repo|repository|project|codebase|session|team|conversation|chat|monorepo, for all|every|any|each new,
    for new, for everything|anything, as you go, while you work, while working,
    in all|every your|reply|answer|response|replies|answers|responses|commit, in your replies|answers|responses,
    whenever you|u|i|we|possible|youre|something, every|each|any time you|i|we, everytime|anytime you|i|we,
    at the end|start of every|each, per commit|file|pr|test, everywhere, across the codebase|repo|project|board,
    after you finish each|a|every, before anything|doing, once you finish a|each,
    if you find|notice|see|hit|run|get|cant|dont|break|create|have, if you ever|add|change|touch|edit|modify,
    if you need to|a|an, whenever theres, for each|every commit|change|feature|fix|bug|pr|task|step,
    to every|each commit|pr|file|function|change|test, every|each|any time u
  trigger: >-
    whenever you|u, every|each|any time you, everytime|anytime you, before|after every|each, every|each|any time u
  subordinator: if, when, whenever, before, after, unless, once, while, every|each|any time, everytime, anytime
  one_off: >-
    for now, yet, this time, right now, now, just this once, for this one, this one, that one, for the moment, today,
    tonight, for a second|sec|minute|moment|bit, temporarily, in this case, this once, here, on line, tomorrow,
    in|for this function|file|test|case|method|commit|pr|fix|change|task|query|loop|step|component|script|bug,
    just tell|explain|show|answer|describe|list|look|read|give, when youre done|finished|ready, when you finish,
    when|whenever you get|have a chance|moment|minute|sec|second, whenever youre ready, when|whenever you can,
    when|whenever you are done|ready, when|whenever you have time, afterwards, before we start|continue, so far,
    the first|second|third|last|other|former|latter one|option|version|approach|design, option a|b|c|1|2|3,
    the former|latter, do anything else, before pushing|running|committing again, do|fix|skip 1|2|3|4
  always: always, alwasy, allways, alway, alwyas, alwys, aways, consistently, only ever
  never: never, nevr, nver, neve, nevre, never ever, never again, dont ever, do not ever
  prohibit: >-
    dont, do not, donot, dnt, not to, you shouldnt|mustnt|cannot|cant, you may not, you|we should|must|shall|will not,
    can|could|would you not, can|could you please not, lets not, try not to, we shouldnt|mustnt
  cease: stop, quit, cease
  opener: >-
    avoid, prefer, favor, favour, refrain from, stick to|with, default to, no more, enough with, stay out|away|inside,
    stay within|in, keep out|away, steer clear, hands off, under no circumstances, on no account, at no point,
    remember to, remeber|rember to, dont forget to, do not forget to, i prefer|perfer, we prefer, id prefer|rather,
    i would prefer|rather, i always|generally|usually|strongly|much prefer|want, i never want, my preference is,
    i dont want you|any, i do not want you|any, i dont want to see, i dont ever want, i hate when you,
    i hate|like it when you, i only want, make it a habit|rule, get in|into the habit, treat, assume, call me,
    address me, refer to me, ask before|first, ask me before|first, check with me, confirm with me, confirm before,
    run it by me, wait for my, get my approval|permission|ok, be concise|brief|terse|direct|blunt|succinct|honest,
    be more concise|brief|direct|careful, be less, keep it short|brief|simple|concise, speak, talk to me,
    youre not allowed, you are not allowed, youre|are only allowed, you may only, tell|warn me before,
    let me know before, cut out, go easy on, keep using, our|the convention|rule|policy is, limit yourself|your,
    restrict yourself|your, keep your, reply|respond|answer in|only|briefly|concisely, keep it that way,
    skip|drop|cut the pleasantries|preamble|fluff|flattery|apologies|summaries|emojis,
    i hate|dislike semicolons|emojis|comments|mocks, i dont like it when you, i dont like when you, i like my,
    no need to ask|apologize|explain|summarize, be sure not to, be careful not|never to, lay off,
    dont be verbose|sycophantic, i expect, we dont do|allow|want, we only use, our|my style|convention|standard is,
    nobody touches|edits|pushes|merges, no one touches|edits|pushes, my rule is
  adopt: use, we use, follow, we follow, target, indent, go with
  style_verb: >-
    write, keep, name, put, format, prefix, wrap, sort, store, place, sign, pin, log, end, start, limit, document,
    spell, give, make, include, skip, drop, omit, cut, leave, prioritize, mark, return, express, order, group, squash,
    i like|want|need, id like, i would like, we write|keep|name|put|pin|store, sign off
  leave: leave, keep
  alone: alone, untouched, as is, as it is, as they are, to me, out of, separate
  none_of: no, zero, nothing
  obligation: should, shouldnt, need|needs, must, mustnt, shall, has|have to, is|are to, may not|only|never
  verdict: >-
    off limits, off-limits, out of bounds, is|are forbidden|banned|prohibited|mandatory|non-negotiable|frozen|sacred,
    is|are strictly forbidden|prohibited, not be touched|modified|edited|changed,
    never be touched|modified|edited|changed|committed|logged, not to be, is|are a no-go, is|are not allowed in|here,
    isnt|arent allowed in|here, is|are hands-off, only please, read-only for you, not yours to, is|are a must,
    is|are not to be, has|have to stay, must stay|remain
  label: >-
    rule, rules, convention, conventions, guideline, guidelines, constraints, policy, preferences, preference,
    standing instruction|instructions|order, keep in mind, to remember, standards, house style, donts, always, never
  idiom: >-
    never mind|say|heard|seen|been|had|got|gotten|thought|knew|saw|did|done|was|would|could|said|felt|made|ran|came,
    never gonna|understood|found|went|took|once|before|in|more|ending|too|enough|fear|happen|work|written|meant,
    always been|had|got|was|thought|good|nice|happy|fun|great|glad|true|false|something|same|felt|worth|better|null,
    dont worry|know|think|care|mind|bother|understand|see|remember|recall|panic|sweat|stress|apologize|feel|have|like,
    dont need|want|believe|quite|really|even|blame|judge|laugh|hesitate|overthink|rush|thank|love|seem|work,
    dont get me|it|why|what|how, dont ask me why|how, dont be sorry|silly|shy|afraid, dont quote|mind me,
    do not worry|know|think|care|bother|understand|panic, no worries|problem|problems|thanks|errors|changes|results,
    no warnings|issues|logs|failures|luck|idea|clue|rush|need|complaints|regrets|questions|matches|news|success,
    no progress|tests|updates|objections|preference|hard|thats|its|wait|i|this|yes,
    no more errors|warnings|failures|questions, no more crashes|issues|bugs|changes,
    keep going|working|trying|looking|digging|up|at|getting|seeing, going|moving forward with,
    should be able|fine|ok|good|working|passing|done|enough|green|fixed, should work|pass, should|must have been,
    should never happen|have, must be a|something|broken|wrong, need|needs fixing|updating|work,
    remember when|how|what|the, next time i, stop being sorry, you cant be, speak of, use case|cases, follow up,
    if any of, use of|whatever, make changes, avoid is, i like it|that|this, i prefer it|that|this,
    i want to know|see|understand, need|needs or, nothing to, default to off|on|true|false|null|zero
  report: >-
    says, said, saying, told me|us, tells me|us, according to, states, stated, reads, wrote, claims, recommends,
    suggests, suggested, warns, mentions, insists, complains, used to, motto, translate, prints, printed, asked me|us,
    keeps telling
  own_report: i said, i told you, ive said, i wrote, before|without|stop saying
  pasted: >-
    error, errors, output, log, logs, trace, traceback, readme, docs, documentation, message, email, warning, warnings,
    excerpt, snippet, pasted, paste, copied, article, ticket, comment, changelog, post, contents, text, guide,
    summarize, summarise, proofread, stderr, transcript, review this
  question: >-
    why, how, what, which, who, where is|are|do|does, should i|we, do you|we|i, does, did, is it|there|this|that,
    are you|we|there, can i, whats, wondering, i wonder, not sure if|whether
  hedge: maybe, might, perhaps, probably, someday, eventually, hopefully, i guess, i hope, may want|need, you could
  narrator: i, im, ill, ive, id, it, its, they, he, she, there, theres, thats, this, that, we, well, weve, things
  group: we
  listener: you, your, youre
  definite: the, this, that, these, those, my, a, an, it, them, line, his, her, their
  pointer: it, that, this, them, those, these
  universal: all, every, any, each, everything, anything, only, new, everywhere, exclusively, throughout
  exclusive: only
  contrast: not, instead of, rather than, over, never, no
  negation: >-
    not, no, never, dont, doesnt, shouldnt, mustnt, cannot, cant, wont, avoid, avoids, avoiding, stop, quit, without,
    instead of, rather than, over, refrain from, stay out|away, hands off, nor, under no circumstances
  finite: >-
    is, are, was, were, has, had, does, did, doesnt, didnt, isnt, arent, wasnt, wont, fails, failed, crashes, breaks,
    works, happens, found, appear, appears, show, shows, returns, throws, hangs, gets, got, seems, broke, ran, left,
    passes, passed, fail, happened, changed, worked, helped, will, come, comes
  topic: >-
    answers, replies, responses, explanations, summaries, commits, commit message|messages, messages, comments,
    docstrings, tests, functions, variables, names, imports, exports, types, files, prs, pull requests, branches,
    dependencies, deps, emoji, emojis, tabs, spaces, semicolons, quotes, code, docs, documentation, lines, changes,
    diffs, components, migrations, dates, timestamps, secrets, mocks, english, spanish, spelling, preamble, jargon,
    branch|variable|function|file|test names, type hints|annotations, error messages, constants, queries, strings,
    markdown, force push|pushing, snake_case, camelcase, kebab-case, identifiers, apologies, logging, fluff, production,
    console.log, endpoints, classes, modules, helpers, sql, css, indentation, prose, bullet points, todos, libraries,
    packages, scripts, paths, commands, examples, snippets, plans, code blocks, diagrams, units, paragraphs, bullets,
    headers, assertions, interfaces, enums, hooks, styles, versions
  verb: >-
    add, ask, answer, apply, build, bump, call, change, check, clean, commit, confirm, copy, create, delete, deploy,
    describe, edit, ensure, execute, explain, fix, flag, focus, generate, handle, implement, import, install, let, lint,
    list, look, mention, merge, mock, modify, move, open, pass, pause, plan, print, proceed, propose, push, read,
    rebase, refactor, remove, rename, reply, report, respond, review, run, rerun, save, say, search, send, set, show,
    stop, suggest, summarize, tag, tell, test, think, touch, try, update, validate, verify, wait, warn, work, be,
    address, bring, embed, process, access, discuss, regenerate, double-check, cite, go, activate, pull, assume, revert,
    retry, return, talk, stay, choose, pick, provide, reuse, throw, raise, close, clarify, stash, quote, type, annotate,
    rely, ping, alias
  stop: >-
    about, as, at, be, been, by, can, could, do, for, from, have, he, in, into, me, of, on, or, our, out, same, some,
    such, than, to, too, up, us, very, will, with, would, am, being, ever, anymore, sure, want, wants, user, stuff
  copula: is, are, should, must, need, needs, has
  order: before, after, only
  reminder: remember to, dont|never forget to, do not forget to
  light: use, uses, using, used, prefer, prefers, preferred, make sure, keep, kept, directory, folder, file, files
  decision: >-
    lets go with|for, lets use|stick|switch|keep|adopt|settle, we decided|agreed|chose|settled|opted,
    i decided|chose|settled|opted, weve|ive decided|chosen|settled|opted|agreed, we|i have decided|chosen|settled,
    well|ill go|stick with, we|i will go|stick with, were|im going|sticking with, we are going|sticking with, well use,
    we will use, were going to use, were switching to, the decision is, final decision, we|i went with
  intention: ill use|keep|switch|store, i will use|keep|switch, im using, i used|picked|kept, go|going with
  reason: instead, rather than, because, since
  event: whenever, every|each|any time, everytime, anytime
  writer: me
  relative: that, which, whether, why, where, so
  purpose: for
  goal: to
  manner: in, with, as, under, using, at, next to, beside, on, after
  strict: must never|always, must not ever
  custom: >-
    go|goes in|into|under|through|to|on|next, belong|belongs, live in|under|next, stay|stays,
    get|gets a|an|merged|committed|pushed, require|requires, follow|follows, use|uses, always go|use|get|live|start|end
  outcome: >-
    error, errors, warnings, issues, failures, problems, results, crashes, bugs, matches, output, difference, luck,
    found, latency, overhead, delay, downtime
  synonyms: >-
    touch touching touched modify modifying modified edit editing edited change changing changed alter,
    run running execute executing, answer answers reply replies respond response responses, short brief concise terse,
    delete deleting remove removing, dependency dependencies deps
  base_endings: ss, eed, ply

Spanish:
  verb_endings: ar, er, ir
  negated_verb_endings: ar, er, ir, es, aras, ieras
  not_verb_endings: ones, ores, ntes, bles
  ceased_endings: ar, er, ir, arme, erme, irme, arte
  plural_endings: s
  past_endings: aba, aban, aron, ieron
  filler: >-
    por favor, porfa, porfavor, vale, ok, bueno, oye, ah, y, pero, tambien, ademas, gracias, ojo, importante, nota,
    por cierto, otra cosa, una cosa, en serio, entonces, pues, perfecto, bien, genial, recuerda que, eso si, mejor,
    ten en cuenta que, te dije que, ya te dije que, de acuerdo, entendido, tu, ya
  conjunction: y, pero, asi que, por favor, porfa
  appeal: por favor, porfa
  polite: puedes, podrias, podes, te importaria
  address: >-
    quiero|necesito que, me gustaria que, te pido que, tienes|tenes|hay|tenemos que, debes, deberias, debemos,
    asegurate de, asegurate de que, intenta, trata de, vamos a, vas a, que, asegurate siempre de, es importante que,
    quiero que me
  lasting: >-
    a|apartir partir de ahora|hoy|aqui|ya, apartir de ahora, de ahora|aqui|hoy en adelante|mas, desde ahora|hoy|ya,
    en adelante, en lo sucesivo, en el futuro, a futuro, para el futuro, el resto de la sesion|conversacion,
    durante|en|para toda la|esta sesion|conversacion, en lo que queda de, hasta nuevo aviso, hasta nueva orden,
    hasta que yo, hasta que te diga, en todo momento, como regla|norma, por norma|regla, sin excepcion|excepciones,
    pase lo que pase, la proxima vez, nunca mas, durante|en|para|por el resto de la|esta sesion|conversacion|charla,
    durante|en|para el resto del proyecto|chat|trabajo, de ahora en mas, aqui|aca no usamos|hacemos,
    aqui|aca usamos|siempre|nunca
  recurring: >-
    antes|despues de cada|cualquier, tras|con cada, en cada commit|respuesta|cambio|pr,
    antes de hacer|commitear|subir|borrar|instalar|tocar|modificar|dar|eliminar|ejecutar|pushear,
    cuando escribas|hagas|crees|anadas|agregues|cambies|toques|edites|modifiques|dudes|tengas|uses|generes|encuentres,
    cuando te diga|pida, cuando diga, al escribir|crear|hacer|anadir|editar, si tienes dudas, si dudas,
    si no estas seguro, si tocas|cambias|anades|modificas|necesitas|algo|un|una, ante la duda, en caso de duda,
    sin preguntar|preguntarme|avisar|avisarme|consultarme|permiso|mi, salvo que, a menos que, por defecto, en general,
    en|para este|esta proyecto|repo|repositorio|sesion|equipo|conversacion, en tus respuestas, para todo,
    cada vez que te|un|una|yo|termines|acabes|puedas, siempre que sea|puedas|te, al final de cada, al terminar cada,
    despues de modificar|editar|cambiar|tocar|anadir, cuando termines|acabes cada|una|un
  trigger: antes|despues de cada, tras cada
  subordinator: si, cuando, cada vez que, siempre que, antes de, despues de, mientras, al
  one_off: >-
    por ahora, de momento, por el momento, todavia, aun, esta vez, ahora, ahora mismo, hoy, aqui, aca, manana,
    en este caso, un momento, en|para esta|este funcion|archivo|fichero|test|linea|commit|cambio|tarea,
    cuando puedas|termines|acabes, cuando tengas tiempo|un, solo dime|explica|explicame|muestrame,
    la primera|segunda|tercera|otra, el primero|segundo|otro, la opcion
  always: siempre, simpre, siemrpe, sienpre
  never: nunca, jamas, nunca jamas, nunca mas, nuca, nunac, nunca debes|deberias, jamas debes, nunca hay que
  prohibit: no, tampoco, ni, no debes|deberias|debemos, no hay que
  clitic: me, te, lo, la, los, las, le, les, nos
  cease: deja|para|basta de, dejes|dejar|parar de
  opener: >-
    evita, evitar, evites, evitemos, prefiero, preferimos, preferiria, prioriza, recuerda, acuerdate|acordate de,
    no olvides, no te olvides, que no se te olvide, ni se te ocurra, bajo ningun|ninguna, prohibido, no quiero que|ver,
    no quiero mas|ningun|ninguna|nada, nunca quiero, siempre quiero, no me gusta que, procura, limitate a, cinete a,
    abstente de, llamame, tuteame, hablame, tratame, pregunta|preguntame|avisame|consultame|confirma antes|primero,
    pide|pideme permiso|confirmacion, se breve|conciso|directo, se mas breve|conciso|directo, no mas, nada de,
    responde|respondeme|contesta|contestame|escribeme|habla en|solo|con|de, alejate de, la regla|norma|convencion es,
    sigue usando, asume, no puedes tocar|usar|modificar|borrar|hacer, no se usa|usan, no usamos|hacemos|tocamos,
    asegurate siempre, siempre asegurate, mantente, respeta, asegurate siempre de, nunca se hace|hacen|sube|suben,
    no me gustan los|las, nadie toca
  adopt: usa, utiliza, emplea, usar, utilizar, usamos, utilizamos, seguimos, uses, utilices, respeta, indenta
  style_verb: >-
    escribe, escribi, escribas, manten, mantene, mantengas, nombra, pon, formatea, guarda, ordena, documenta, firma,
    limita, incluye, comenta, redacta, trata, omite, haz, quiero, me gustan, escribimos, dame, no quiero
  this_session: esta|la sesion|conversacion, este chat, esta tarea|rama, hoy, hasta que
  personal: respuestas, explicaciones, responde, respondeme, contesta, contestame, hablame, llamame, tuteame, se breve
  leave: deja
  alone: en paz, como esta|estan, tal cual, intacto|intacta|intactos, quieto|quieta
  none_of: cero, sin
  obligation: debe, deben, deberia, deberian, tiene|tienen que, ha|han de, necesita, necesitan
  verdict: >-
    no se toca|tocan|modifica|modifican|edita|editan, esta|estan|queda|quedan prohibido|prohibida|prohibidos|prohibidas,
    es|son intocable|intocables|obligatorio|obligatoria|obligatorios|sagrado, fuera de limites,
    ni tocarlo|tocarla|tocar
  label: regla, reglas, norma, normas, convenciones, convencion, pautas, restricciones, preferencias, siempre, nunca
  idiom: >-
    no te preocupes|apures|agobies|disculpes|molestes|rayes|lies|cortes, no me digas|malinterpretes|hagas,
    no me entiendes|respondes|haces|dices, nunca me respondes|haces|dices|entiendes, nunca digas nunca,
    sin problema|problemas, sin errores|cambios|prisas|resultados|embargo, cero errores|problemas,
    nada de nada|eso|esto, recuerda cuando, no mas errores, deberia|deberian funcionar|pasar|estar|poder, debe de,
    debe ser un|algo, siempre pasa|da|sale|deja, siempre lo mismo, siempre y cuando,
    siempre muestra|devuelve|lanza|marca|abre, deja de funcionar|responder|compilar|cargar,
    no|nunca es|tienes|puedes|sabes|haces|entiendes|ves|eres|quieres|crees|respondes|lees|sigues|pones|aprendes,
    evita que se, no hay que preocuparse
  report: >-
    dice, dicen, dijo, dijeron, decia, segun, pone que, indica, recomienda, advierte, comento, escribio, diga que,
    traduce, sugiere, insiste
  own_report: te dije, te diga
  pasted: error, errores, salida, log, logs, traza, readme, documentacion, mensaje, correo, texto, aviso, pego, resume
  question: por que, como puedo|se|hago, cual, sabes, deberia yo, es normal, me pregunto, no se si|por
  hedge: quiza, quizas, tal vez, a lo mejor, ojala, algun dia, puede que, supongo, creo que
  narrator: yo, voy, estoy, estare, tengo, tendre, he, me, se, eso, esto, trabajo, hay, ya no
  group: nosotros
  listener: tus, te, ti
  definite: el, la, este, esta, ese, esa, estos, estas, esos, esas, un, una, mi, esto, eso, los, las
  generic_article: los, las
  pointer: eso, esto
  universal: todo, toda, todos, todas, cada, cualquier, solo, solamente, unicamente, ningun, ninguna, nuevos, nuevas
  exclusive: solo, solamente, unicamente
  contrast: no, en vez|lugar de, nunca, nada de
  negation: no, nunca, jamas, ni, sin, evita, evitar, evite, deja|dejar de, nada de, en vez|lugar de, prohibido
  finite: >-
    es, son, era, fue, estan, estaba, falla, fallan, funciona, funcionan, sale, salen, aparece, da, tarda, devuelve,
    rompe, peta, sigue fallando, cuelga, ha, han, puedo, puede, pasan, funciono, salio, aparecen
  topic: >-
    respuestas, explicaciones, commits, mensajes, comentarios, tests, pruebas, funciones, variables, nombres, imports,
    tipos, archivos, ramas, dependencias, emojis, tabs, tabulaciones, espacios, comillas, codigo, documentacion, lineas,
    cambios, componentes, migraciones, fechas, mocks, ingles, espanol, castellano, docstrings, prs, resumenes, comandos,
    ejemplos, rutas, clases, librerias, bibliotecas, consultas
  verb: >-
    anade, agrega, actualiza, avisa, avisame, borra, cambia, comprueba, confirma, consulta, corre, corrige, crea, dame,
    dime, ejecuta, elimina, explica, explicame, hazlo, hace, lanza, lee, muestra, muestrame, pasa, pide, pregunta,
    preguntame, responde, respondeme, contesta, revisa, sigue, sube, trabaja, valida, verifica, arregla, espera,
    ensename, prueba, compila, instala, ejecutes, corras, respondas, preguntes, expliques, avises, revises, hagas,
    genera, modifica, edita, toca, utilizalo, cita, resume, propon, registra, guardalo, ejecutalo, usalo, revisalo,
    pedime, decime
  negated_verb: >-
    hagas, pongas, escribas, anadas, subas, metas, digas, vuelvas, incluyas, rompas, corras, repitas, asumas, abras,
    pidas, muevas, reescribas, introduzcas, respondas, imprimas, supongas, traduzcas, leas, seas, propongas, omitas,
    sobrescribas, expongas, compartas, crees nuevos|nuevas|archivos|ficheros|ramas|ningun|commits|mas, uses, toques,
    cambies, borres, modifiques, edites, agregues, instales, ejecutes, elimines, dejes, inventes, utilices, des, vayas,
    escondas, actualices, generes
  stop: >-
    a, al, con, de, del, en, para, por, o, su, sus, como, mas, muy, sobre, entre, desde, hasta, porque, donde, unos,
    unas, ser, usuario, nada, algo, cosa
  copula: es, son, debe, deben
  order: antes, despues, solo
  reminder: recuerda, acuerdate de, no olvides, no te olvides
  light: usa, uses, usar, use, utiliza, utilices, utilizar, prefiero, prefiere, carpeta, directorio, archivo, archivos
  decision: >-
    vamos a usar|utilizar, vamos con, usaremos, usemos, utilizaremos, decidimos, decidi,
    hemos|he decidido|elegido|optado, nos quedamos con, me quedo con, optamos|opte|opto por, elegimos, acordamos,
    la decision es, tiramos con|por
  intention: voy a usar|utilizar, usare, utilizare, he usado
  reason: en vez|lugar de, porque, ya que
  event: cada vez que, siempre que
  writer: avisame, dime, preguntame
  relative: que, si, donde
  purpose: para
  manner: en, con, como, junto, bajo
  strict: nunca|siempre debe|deben, debe|deben ir|usar|llevar siempre
  custom: va|van en|a|con|siempre, lleva, llevan, se escriben|hacen|guardan|nombran, siempre en|con|van
  outcome: error, errores, problemas, resultados, fallos
  synonyms: >-
    toques tocar toca modifiques modificar edites editar cambies cambiar, ejecuta ejecutar corre correr lanza lanzar,
    haz hagas hacer, responde responder respuestas contesta contestar
  imperative_endings: alo, ala, elo, ela, alos, alas, elos, elas, ame, eme, nle, nlo, nla

Portuguese:
  verb_endings: ar, er, ir
  negated_verb_endings: ar, er, ir
  ceased_endings: ar, er, ir
  plural_endings: s
  filler: por favor, e, mas, tambem
  lasting: a partir de agora, de agora em diante, daqui para|pra frente, daqui em diante
  recurring: sempre que, toda vez que, antes|depois de cada, neste projeto
  one_off: por enquanto, agora, ainda, desta vez
  always: sempre
  never: nunca, jamais
  prohibit: nao
  cease: pare de
  opener: evite, prefiro, lembre-se de, nao esqueca de, responda em
  idiom: nao se preocupe
  report: diz, disse
  negation: nao, nunca, sem, evite
  verb: use, rode, execute, escreva, faca, responda, pergunte, mantenha, adicione
  negated_verb: use, mexa, faca, altere, adicione, toque, escreva, apague, edite, modifique, crie
  stop: o, os, a, as, um, uma, de, do, da, dos, das, em, no, na, nos, nas, com, para, que, isso, voce, eu

French:
  ceased_endings: er, ir, re
  plural_endings: s
  filler: sil te|vous plait, stp, et, mais, aussi, merci de
  lasting: a partir de maintenant, desormais, dorenavant, a lavenir, pour le reste de
  recurring: chaque fois que, a chaque fois, avant|apres chaque, dans ce projet
  one_off: pour linstant, maintenant, cette fois, encore
  always: toujours
  never: jamais
  prohibit: ne
  cease: arrete|arretez de
  opener: >-
    evite, evitez, je prefere, noublie|noubliez pas, nutilise|nutilisez|najoute|najoutez|necris pas|jamais|plus,
    reponds|repondez en
  report: dit, selon
  narrator: je, jai, il, ca, cest
  negation: ne, pas, jamais, sans, evite, nutilise
  verb: utilise, utilisez, lance, lancez, ecris, ecrivez, reponds, fais, faites, demande, ajoute, execute, utiliser
  negated_verb: touche, touchez, modifie, modifiez, fais, faites, supprime, pousse, mets, jamais, pas utiliser|modifier
  stop: le, la, les, un, une, des, de, du, au, aux, en, dans, sur, pour, avec, que, tu, est, a

German:
  filler: bitte, und, aber, auch
  lasting: ab jetzt|sofort, von nun|jetzt an, in zukunft, kunftig, zukunftig, fur den rest der
  recurring: jedes mal, vor|nach jedem|jeder, in diesem projekt
  one_off: vorerst, diesmal, jetzt, noch nicht
  always: immer
  never: nie, niemals, keine, keinen
  opener: >-
    vermeide, ich bevorzuge, denk|denke daran, vergiss nicht, hor auf, finger weg, antworte auf,
    bitte keine|nie|niemals
  verdict: ist|sind tabu|verboten
  idiom: immer noch|wieder
  report: sagt, sagte, laut
  narrator: ich, es
  negation: nicht, nie, niemals, kein, keine, keinen, ohne, vermeide
  verb: verwende, benutze, nutze, schreibe, schreib, antworte, fuhre, mach, mache, frag, frage, andere, losche, pushe
  stop: der, die, das, den, dem, ein, eine, einen, mit, von, zu, auf, aus, fur, im, ist, du
