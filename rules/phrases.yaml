# The cue words by which a sentence is read, per language. `Cue` in src/prose/cue.rs says what each list means.
#
# A list is one string of comma-separated phrases, none broken across lines. `a|b` offers a choice for one word.
# Write words in lower case, without accents or apostrophes: "dont", "jamas". The longest phrase wins.
# Each group in `synonyms` counts as one word when two wordings are compared, and picking one word of a group in
# `alternatives` overrides an earlier pick. A word with one of the `inflected_endings` is no imperative. A language
# without that list has its imperatives spelt out under `opener`.

English:
  inflected_endings: ed, ing, s
  filler: >-
    please, pls, plz, kindly, ok, okay, also, and, but, so, oh, hey, yes, yeah, well, btw, by the way, anyway, again,
    thanks, great, good, then, claude, important, note, one more thing, remember, remember that|to, keep in mind,
    reminder, you should|must, you need|have to, i want|need you to, make|be sure to, make sure you,
    in this repo|project|codebase
  conjunction: and, but, so, then
  lasting: >-
    from now on|onward|onwards, from here on, from this point on|forward, going|moving forward, henceforth,
    for future reference, for the rest|remainder of the|this|our session|conversation|chat|project,
    for this|the whole|entire session|conversation|project, for|throughout this session|conversation,
    until further notice, until i say|tell, at all times, as a rule, as a general rule, ever again, whatever you do,
    under no|any circumstances
  this_session: this|the|our|whole|entire session|conversation|chat, this task|refactor|pr|branch|migration, today, until
  personal: >-
    answers, replies, responses, explanations, reply|respond|answer in|only|briefly|concisely, apologizing,
    apologising, apologies, preamble, flattery, call|address me, talk|speak to me, be concise|brief|terse|direct|blunt
  recurring: >-
    before|after every|each commit|change|edit|push|pr|task|step, without asking me|first,
    before committing|pushing|considering, before you commit|push|finish, where|wherever possible,
    whenever you|u|possible, every|each|any time you, when in doubt, in all your, in your replies|answers|responses
  one_off: >-
    for now, yet, this time, right now, now, just, this one, that one, for the moment, today, tonight, temporarily,
    in this case, here, on line, in|for this function|file|test|case|method|commit|pr|fix|change|step|script
  absolute: always, never, never ever|again, dont ever, do not ever, only ever, we always|never
  prohibit: dont, do not, we dont, you must|should|may not, you mustnt|shouldnt
  opener: >-
    avoid, refrain from, match|follow the existing, write tests first, stay out of, stay away from, hands off,
    use npm|pnpm|yarn|bun|tabs|spaces|uv|british|american, use the british|american, never ever, you are not allowed to,
    youre not allowed to, stop adding|using|writing|asking|apologizing|apologising|committing|pushing|creating|putting
  label: rule, rules, convention, conventions, guidelines, constraints, preferences, standing instructions, never do
  norm: >-
    must, should, only, use, keep, prefer, stick to|with, follow, match, style, ask me|before|first, stop, without,
    off limits, allowed, forbidden, every, whenever, by default, in the future, in future, next time, remember, no more
  withdrawal: >-
    forget what|that|about|it|the|my|everything|all, take that|it|this back, i take back, scratch|strike|scrap that,
    never mind, nevermind, nvm, ignore what|that|my|them|everything, ignore the previous|earlier|last|rule|above,
    disregard, no longer applies|apply|holds|stands|needed|necessary|required|true, doesnt|dont apply, does|do not apply,
    changed my mind, change of plan|plans, on second thought|thoughts, i was wrong, i retract|withdraw|revoke|rescind,
    cancel that, actually no, dont do that|it, do not do that|it, is|are obsolete|lifted|revoked, my mistake, i didnt mean
  discard: >-
    drop, dropping, lift, remove, undo, cancel, cancelled, canceled, scrap, ignore, forget, skip, revert, revoke, void,
    withdrawn
  said: rule, restriction, ban, instruction, instructions, what i said
  change: >-
    you can|may, you are|youre allowed|free, feel free, go ahead, its|is|are fine|ok|okay|allowed, no need, no longer,
    anymore, any more, after all, instead, actually, stop, no more,
    quit, forget, skip, hold off, only, ask me, myself, to me, my job, dont have|need to, except, switch to, back to, can now
  everything: everything, all, rules, instructions
  idiom: >-
    never mind|heard|seen|been|had|got|thought|knew|saw|did|done|was|would|could|said|felt|made|ran|came|understood,
    always been|had|got|was|thought|good|nice|true|false|null, we always|never get|got|see|saw|had|have,
    dont worry|know|think|care|mind|bother|understand|see|remember|recall|feel|have|like|need|want|believe|really|even,
    dont get|forget|hesitate|overthink|seem|we|you|they, do not worry|know|think|care|bother|understand|forget|see,
    going|moving forward with
  report: >-
    says, said, told me|us, tells me|us, according to, states, wrote, claims, recommends, suggests, suggested, warns,
    complains, used to, prints, printed, translate
  pasted: >-
    error, errors, output, log, logs, trace, readme, docs, documentation, message, email, warning, warnings, excerpt,
    snippet, pasted, copied, article, ticket, issue, comment, comments, review, feedback, findings, report, text, guide,
    summarize, summarise, proofread
  question: why, how, what, which, who, should i|we, do you|we|i, does, did, is it|there|this|that, are you|we|there
  polite: can|could|would|will you|we, lets, please
  explain: can|could you explain|tell, can|could you give me, help me understand
  hedge: maybe, might, perhaps, probably, someday, hopefully, i guess|hope|think|wonder, if it|we|that|this
  narrative: >-
    i, im, ill, ive, it is|was|should|will|would, its, they, there, theres, thats, we, weve, is, are, was, were, has,
    had, does, did, doesnt, didnt, isnt, will, would, should, fails, fail, failed, works, hang, hangs, seems, shows
  pointer: it, that, this, them, those, these, a, an
  negation: >-
    not, no, never, dont, shouldnt, mustnt, cannot, cant, avoid, stop, without, instead of, rather than, over,
    refrain from, stay out|away, hands off
  stop: >-
    the, my, your, our, their, i, im, me, you, youre, we, were, us, they, its, is, are, was, be, been, am, do, does, have,
    has, should, must, need, needs, can, could, will, would, about, as, at, by, for, from, in, into, of, on, or, to,
    with, up, if, when, what, there, any, all, each, every, some, ever, very, just, now, sure, want, user, said
  light: >-
    use, uses, using, prefer, directory, folder, file, files, rule, rules, earlier, previous, anything, last,
    message, mistake, mean
  decision: >-
    lets go with|for, lets use|stick|switch|keep|adopt|settle, we|i decided|agreed|chose|settled|opted,
    weve|ive decided|chosen|settled|opted|agreed, we|i have decided|chosen|settled, well|ill go|stick with,
    we|i will go|stick with, were|im going|sticking with, well use, we will use, were going to use, the decision is
  synonyms: >-
    touch touching touched modify modifying modified edit editing edited change changing changed alter,
    run running execute executing, answer answers reply replies respond response responses, short brief concise terse,
    delete deleting remove removing, dependency dependencies deps
  alternatives: >-
    npm pnpm yarn bun, tabs spaces, pip uv poetry conda, british american, jest vitest, rebase squash,
    english spanish french german portuguese

Spanish:
  filler: por favor, porfa, vale, ok, bueno, oye, y, pero, tambien, ademas, gracias, ojo, importante, por cierto
  conjunction: y, pero
  lasting: >-
    a partir de ahora|hoy, de ahora|aqui|hoy en adelante|mas, desde ahora|hoy, en lo sucesivo, hasta nuevo aviso,
    durante|en|para el resto de la|esta sesion|conversacion, durante toda la|esta sesion|conversacion, en todo momento
  this_session: esta|la sesion|conversacion, este chat, esta tarea|rama, hoy, hasta que
  personal: respuestas, explicaciones, responde, respondeme, contesta, contestame, hablame, llamame, tuteame, se breve
  one_off: por ahora, de momento, por el momento, todavia, aun, esta vez, ahora mismo, hoy, aqui, en este caso
  opener: >-
    no|nunca|jamas toques|uses|hagas|cambies|borres|modifiques|edites|anadas|agregues|subas|pongas|instales|escribas,
    usa|utiliza|escribe|ejecuta|responde|respondeme|pregunta|pon|haz siempre, evita, prohibido,
    siempre usa|utiliza|escribe|ejecuta|responde|respondeme|pregunta|pon|haz
  label: regla, reglas, norma, normas, convenciones, restricciones
  norm: siempre, nunca, jamas, usa, utiliza, debes, debe, deben, solo, prefiero, cada vez, recuerda
  withdrawal: >-
    olvida, olvidalo, olvidate de, ignora lo|eso, retiro lo, ya no aplica|vale|importa, cambie de opinion|idea,
    he cambiado de opinion|idea, pensandolo bien|mejor
  change: ya puedes, puedes, ya no, mejor, en vez|lugar de, en realidad, deja de
  idiom: no hagas caso
  report: dice, dicen, dijo, segun, indica, recomienda, advierte, traduce
  pasted: error, errores, salida, traza, documentacion, mensaje, correo, texto, aviso
  question: por que, como, cual, sabes
  polite: puedes, podrias, podemos
  hedge: quiza, quizas, tal vez, a lo mejor, ojala, creo que
  negation: no, nunca, jamas, ni, sin, evita, en vez|lugar de, prohibido
  stop: >-
    el, la, los, las, un, una, lo, le, me, te, se, mi, tu, su, este, esta, eso, esto, a, al, con, de, del, en, para,
    por, o, que, es, son, sobre, dije, siempre, usa, uses, usar, utiliza, carpeta, directorio, archivo, archivos
  decision: >-
    vamos a usar|utilizar, vamos con, usaremos, usemos, decidimos, decidi, hemos|he decidido|elegido|optado,
    nos quedamos con, me quedo con, optamos por, la decision es
  synonyms: toques tocar toca modifiques modificar edites editar cambies cambiar, haz hagas hacer

Portuguese:
  filler: por favor, e, mas, tambem
  lasting: a partir de agora, de agora em diante, daqui para|pra frente, daqui em diante
  one_off: por enquanto, ainda, desta vez
  opener: nao|nunca|jamais use|mexa|faca|altere|adicione|toque|apague|edite|modifique, sempre use|rode|escreva|responda
  norm: sempre, nunca, evite, prefiro
  withdrawal: esqueca, esquece, mudei de ideia, nao vale mais
  change: ja pode, agora pode, em vez de
  negation: nao, nunca, sem, evite
  stop: o, os, a, as, um, uma, de, do, da, dos, das, em, no, na, nos, nas, com, para, que, isso, voce, eu, sempre

French:
  filler: sil te|vous plait, stp, et, mais, aussi
  lasting: a partir de maintenant, desormais, dorenavant, a lavenir
  one_off: pour linstant, cette fois, encore
  opener: >-
    ne touche|touchez|modifie|modifiez|supprime|pousse|fais jamais|pas, nutilise|nutilisez|najoute jamais|pas,
    utilise|utilisez|lance|ecris|reponds toujours
  norm: toujours, jamais, evite, je prefere
  withdrawal: oublie ce|ca, oubliez ce|ca, jai change davis, ne sapplique plus
  change: tu peux, vous pouvez, finalement, plutot
  negation: ne, pas, jamais, sans, evite, nutilise
  stop: le, la, les, un, une, des, de, du, au, aux, en, dans, sur, pour, avec, que, je, tu, il, est, a, toujours

German:
  filler: bitte, und, aber, auch
  lasting: ab jetzt|sofort, von nun|jetzt an, in zukunft, kunftig, zukunftig
  one_off: vorerst, diesmal, noch nicht
  opener: verwende|benutze|nutze|schreibe|antworte|fuhre|andere|losche|pushe immer|nie|niemals|keine, vermeide, finger weg
  norm: immer, nie, niemals, tabu, verboten
  withdrawal: vergiss was|das|es, gilt nicht mehr, nehme das zuruck
  change: du darfst|kannst, doch, stattdessen, nicht mehr
  negation: nicht, nie, niemals, kein, keine, keinen, ohne, vermeide
  stop: der, die, das, den, dem, ein, eine, einen, mit, von, zu, auf, aus, fur, im, ist, du, ich, es, immer
