badflow 1
# A send queue takes exactly its depth; one more is refused and harms none of those before it.
needs !iwarp
vary api = post_send, wr
vary depth = 1, 4, 7, 16
vary shape args = sge "len=64", list "len=64 sges=2", inline "len=16 flags=signaled|inline"
vary fill = limit, over
when api=wr: needs wr_api
when api=wr fill=over shape=sge depth=16: mirrors test_full_sq_bad_flow

# With no receive posted the sends stall, so no device frees a slot early.
a, b = pair max_send_wr=$depth max_recv_wr=128
repeat a.max_send_wr: w = post a api=$api $args
when fill=over: extra = post a api=$api len=8
repeat a.max_send_wr: r = post_recv b
settle
expect w result=ok status=success
expect r status=success
expect r data=w if=rc
when fill=over: expect extra result=refused completions=0
when fill=over: expect extra result=enomem if=mlx5
when fill=over: expect extra result=enomem if=efa
