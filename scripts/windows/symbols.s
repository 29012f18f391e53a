# What Rust's library expects of Microsoft's runtime, and MinGW's lacks.
        .text
        .globl __chkstk
__chkstk:
        jmp ___chkstk_ms

# Only their addresses are used.
        .data
        .globl _fltused, "??_7type_info@@6B@"
_fltused:
"??_7type_info@@6B@":
        .quad 0
