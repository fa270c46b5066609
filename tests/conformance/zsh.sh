# name: zsh
# command: zsh
# version: {command} --version
# releases: 5\.[89]
# run: {command} {file}
# layers: script native kernel
# lacks native callers: a shell's C folds into its script's frames
# lacks coroutines: the language has no coroutines
# workload: bash.sh
