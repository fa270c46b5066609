# name: zsh
# command: zsh
# version: {command} --version
# releases: 5\.[89]
# run: {command} {file}
# layers: script native kernel
# attaches: yes
# unchecked when cpu: rows
# unchecked when wall: rows
# unchecked when attached: rows stacks recursion
# lacks native callers: a shell's C folds into its script's frames
# lacks coroutines: the language has no coroutines
# workload: bash.sh
