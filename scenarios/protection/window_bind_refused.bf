badflow 1
# A bind that is not posted leaves the window its key, and the queue its fence.
needs mlx5
vary kind need type api = one mw1 1 bind_mw, two mw2 2 post_send, two_wr mw2 2 wr
vary cause = full, too_long, zero_based, aborted
vary transport = rc, uc
omit transport=uc cause!=too_long
omit cause=zero_based kind!=one
omit cause=aborted kind!=two_wr
needs $need

a, b = pair type=$transport max_send_wr=2
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=$type
when cause=full: repeat b.max_send_wr: post b op=write
when cause=full: dropped = post_bind b api=$api mw=window mr=memory
when cause=too_long: dropped = post_bind b api=$api mw=window mr=memory len=2^31+1
when cause=zero_based: dropped = post_bind b api=$api mw=window mr=memory access=remote_write|zero_based
when cause=aborted: batch b api=wr finish=abort
when cause=aborted:   dropped = post_bind b mw=window mr=memory
when cause=aborted: end
settle
post b op=write
post_bind b api=$api mw=window mr=memory
settle
w = post a op=write remote=window:0
settle
expect dropped completions=0
expect w status=success data=w
