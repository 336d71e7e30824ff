badflow 1
# A read or write of no bytes needs no window, so it succeeds outside one and through one of no length.
needs rc, !iwarp
vary kind need = 1 mw1, 2 mw2
vary op = write, read
vary place len start = inside 128 0, outside 128 4000, empty 0 0
omit kind=2 place=empty
needs $need

a, b = pair
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=$kind
post_bind b mw=window mr=memory offset=64 len=$len
settle
w = post a op=$op sges=0 remote=window:$start
settle
expect w status=success
expect_bytes memory:0:4096 unchanged=yes
