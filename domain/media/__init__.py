"""Pure renderers, from what a model describes to the bytes of a file.

Strict replay makes every file again, so they use whole numbers and no library's output.
"""
