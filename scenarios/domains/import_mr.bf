badflow 1
# An imported MR has the keys and length of the first handle, until either destroys it.
needs import, loopback, write
vary where args = same_context "", other_context context=copy
vary ending step = import_leaves "unimport second", first_leaves "unimport first", \
  import_destroys "destroy second", first_destroys "destroy first"

choose distinct_rkeys=yes
domain = alloc_pd
when where=other_context: copy = import_device
handle = import_pd domain $args
a, b = pair pd=domain
first = reg_mr pd=domain len=1000
second = import_mr first pd=handle
w1 = post a op=write sge=second:0:64 remote=second:500
settle
expect w1 status=success data=w1
again = rereg_mr second access=local_write
$step
w2 = post a op=write remote=second:200
settle
expect again rereg_code=input
when ending=import_leaves|first_leaves: expect w2 status=success data=w2
when ending=import_destroys|first_destroys: expect w2 status=rem_access_err unchanged=yes
