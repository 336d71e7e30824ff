badflow 1
# An unsignalled request that its responder refuses completes all the same.
needs rc, !iwarp
vary op need = write write, read read, fetch_add atomic
vary key value = good theirs.rkey, stale gone.rkey
needs $need

a, b = pair
gone = reg_mr pd=b
theirs = reg_mr pd=b
destroy gone
quiet = post a op=$op len=8 flags=none remote=theirs:0:$value
when key=good: last = post a op=write
settle
when key=good: expect quiet completions=0
when key=good: expect last status=success
when key=stale: expect quiet status=rem_access_err unchanged=yes
