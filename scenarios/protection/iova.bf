badflow 1
# An MR with an iova is reached at that address, up to its edges.
needs !iwarp
vary op need = write write, read read
vary base iova = zero 0, low 0x10000, high 0xffffffffffff0000
vary edge start = first 0, last 192, beyond 193, before -1
needs $need

a, b = pair
theirs = reg_mr pd=b len=256 iova=$iova
w = post a op=$op len=64 remote=theirs:$start
settle
when edge=first|last: expect w status=success data=w
when edge!=first|last: expect w status=rem_access_err
