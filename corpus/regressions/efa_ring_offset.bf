badflow 1
# Destroying a QP unmaps a send ring that does not start at a page.
needs efa, virtual

choose ring_offset=7
a, b = pair
