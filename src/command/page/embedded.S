/* What viewer/build has written, as a C string. */
    .section .rodata
    .globl page_viewer
    .hidden page_viewer
page_viewer:
    .incbin SEAM_VIEWER_FILE
    .byte 0

    .section .note.GNU-stack, "", %progbits
