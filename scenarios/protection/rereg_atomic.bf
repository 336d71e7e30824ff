badflow 1
# Atomics stop when a re-registration takes their right away, and work again when one gives it back.
needs rereg_mr, atomic
vary op = cmp_swap, fetch_add
vary restored = no, yes

a, b = pair
theirs = reg_mr pd=b access=local_write|remote_atomic
first = post a op=$op remote=theirs:0
settle
rereg_mr theirs access=local_write
when restored=yes: rereg_mr theirs access=local_write|remote_atomic
w = post a op=$op remote=theirs:8
settle
expect first status=success
when restored=no: expect w status=rem_access_err unchanged=yes
when restored=yes: expect w status=success data=w
