"""Gives operators a SoC on the model of another one.

plan            takes each operator through the steps, and gives its outcome
registration    repeats the model's call in the definition
cmake           finds the fewest of the `proposals` with which both SoCs get one `treatment`
kernel_options  repeats the model's settings in ascendc_config.json
files           copies the binary config, and marks the README
mentions        finds the places that name the model and not the new SoC
"""
