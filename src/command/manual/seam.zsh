#compdef seam

# _seam_word ARRAY [OPTION...]: offers the array's NAME:DESCRIPTION entries, with compadd's options.
_seam_word() {
    _describe -t values ${1%_words} "$@"
}

# Completes the profiled program's arguments. _arguments leaves a -- that has no option before it.
_seam_program() {
    if [[ $words[1] == -- ]]; then
        shift words
        (( CURRENT-- ))
    fi
    _normal
}

# @COMMANDS@

_seam_help() {
    _arguments '1:command:_seam_commands'
}

_seam() {
    local curcontext=$curcontext state state_descr line
    local -A opt_args
    _arguments -C \
        '(- : *)'{-h,--help}'[list the commands]' \
        '(- : *)'{-V,--version}'[show the version]' \
        '(-)1:command:_seam_commands' \
        '*::argument:->arguments' && return
    [[ $state == arguments ]] && (( $+functions[_seam_$words[1]] )) || return
    curcontext=${curcontext%:*:*}:seam-$words[1]:
    _seam_$words[1]
}

_seam "$@"
