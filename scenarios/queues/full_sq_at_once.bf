badflow 1
# A list that is one too long stops at its last request, and such a batch is dropped whole.
vary api = post_send, wr
vary depth = 1, 3, 8
vary fill extra = limit 0, over 1
when api=wr: needs wr_api

a, b = pair max_send_wr=$depth max_recv_wr=128
repeat a.max_send_wr+1: post_recv b
all = batch a api=$api
  repeat a.max_send_wr+$extra: w = post a
end
settle
when fill=limit: expect all result=ok
when fill=over: expect all result=refused
when fill=limit: expect w completions=a.max_send_wr
when fill=over api=post_send: expect w completions=a.max_send_wr
when fill=over api=wr: expect w completions=0
again = post a api=$api
settle
expect again status=success
