badflow 1
# An on-demand MR may lie where nothing is mapped, and then a request through it fails.
needs odp, model
vary end = local, remote

a, b = pair scatter=off
mine = reg_mr pd=a backing=unmapped
theirs = reg_mr pd=b backing=unmapped
good = post a op=write
when end=local: bad = post a op=write sge=mine:0:64
when end=remote: bad = post a op=write remote=theirs:0
settle
expect good status=success
when end=local: expect bad status=loc_prot_err
when end=remote: expect bad status=rem_access_err
