"""Charts, laid out in plain Python so that drawing one is quick and cannot end the process.

`chart` says what to draw. `layout` turns that into `shapes`, which `files` writes as SVG or PDF.
"""
