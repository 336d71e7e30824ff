badflow 1
# The protection from forks follows an MR that is moved, and is not given to one whose registration fails.
needs rereg_mr

fork_init early=yes
mr = reg_mr len=10000 offset=24
refused = reg_mr len=10000 access=remote_write
fork
moved = rereg_mr mr len=5000
fork
expect refused result=refused
expect moved result=ok
