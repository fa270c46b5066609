# shellcheck shell=bash
# Completes seam in bash, with or without the bash-completion package.

# _seam_look_up COMMAND OPTION: sets `entry` to what the option's value is, and then its words.
# With no option, it is what the operands are, and then the options. It is empty for a flag.
_seam_look_up() {
    case "$1 $2" in
    # @COMMANDS@
    *) entry=() ;;
    esac
}

# Sets `words` to those up to the cursor, and `starts` to where each is in COMP_WORDS, which has
# them split at = and : as well.
_seam_split() {
    local line=${COMP_LINE:0:COMP_POINT} i piece
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if [[ $i == 0 || $line == [[:blank:]]* ]]; then
            words+=('')
            starts+=("$i")
        fi
        line=${line#"${line%%[![:blank:]]*}"}
        piece=${line:0:${#COMP_WORDS[i]}}
        words[-1]+=$piece
        line=${line:${#piece}}
    done
}

# _seam_offer TYPED KIND WORD...
_seam_offer() {
    local typed=$1 kind=$2 before='' word
    shift 2
    case $kind in
    file) compopt -o default ;;
    directory) compopt -o dirnames ;;
    command)
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$typed")
        ;;
    pid)
        set -- /proc/[0-9]*
        _seam_offer "$typed" word "${@#/proc/}"
        ;;
    word | list)
        [[ $kind == list && $typed == *,* ]] && before=${typed%,*},
        for word; do
            [[ $before$word == "$typed"* && ,$before != *,$word,* ]] && COMPREPLY+=("$before$word")
        done
        ;;
    esac
}

# _seam_offer_program TYPED INDEX: completes the command line that starts at that word.
_seam_offer_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "${starts[$2]}"
    elif (($2 == ${#words[@]} - 1)); then
        _seam_offer "$1" command
    else
        _seam_offer "$1" file
    fi
}

_seam() {
    local typed=$2 words=() starts=() entry=() own=() i has_options=1
    COMPREPLY=()
    _seam_split
    local last=$((${#words[@]} - 1))
    if ((last == 1)); then
        _seam_look_up '' ''
        [[ $typed == -* ]] && entry=(word --help --version)
        _seam_offer "$typed" "${entry[@]}" help
        return 0
    fi
    _seam_look_up "${words[1]}" ''
    own=("${entry[@]:-nothing}")
    for ((i = 2; i < last; i++)); do
        if ((has_options)) && [[ ${words[i]} == -?* ]]; then
            [[ ${words[i]} == -- ]] && has_options=0
            # Of several letters together, only the last can take the next word.
            [[ ${words[i]} =~ ^-[a-z]+$ ]] && words[i]=-${words[i]: -1}
            _seam_look_up "${words[1]}" "${words[i]}"
            if ((${#entry[@]} > 0 && ++i == last)); then
                _seam_offer "$typed" "${entry[@]}"
                return 0
            fi
        elif [[ ${own[0]} == command ]]; then
            break
        fi
    done
    if ((has_options && i == last)) && [[ ${words[i]} == --*=* ]]; then
        _seam_look_up "${words[1]}" "${words[i]%%=*}"
        _seam_offer "$typed" "${entry[@]:-nothing}"
    elif ((has_options && i == last)) && [[ ${words[i]} == -* ]]; then
        _seam_offer "$typed" word "${own[@]:1}"
    elif [[ ${own[0]} == command ]]; then
        _seam_offer_program "$typed" "$i"
    else
        _seam_offer "$typed" "${own[@]}"
    fi
    return 0
}

complete -F _seam seam
