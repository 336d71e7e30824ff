badflow 1
# A list stops at its bad request, a batch is dropped whole, and the queue works afterwards.
vary api = post_send, wr
vary fault args = sges "sges=a.max_send_sge+1", inline "len=a.max_inline+1 flags=signaled|inline", \
  opcode "op=invalid"
vary where before after = first 0 2, middle 1 1, last 2 0
vary warm = 0, 3
omit api=wr fault=opcode
when api=wr: needs wr_api
when fault=opcode: needs !rxe

a, b = pair
repeat 8: post_recv b len=2048
repeat $warm: post a api=$api
list = batch a api=$api
  repeat $before: early = post a len=24
  bad = post a $args
  repeat $after: late = post a len=40
end
next = post a api=$api len=56
settle
expect list result=refused
expect bad completions=0
when where!=first api=post_send: expect early status=success
when where!=first api=wr: expect early completions=0
when where!=last: expect late completions=0
expect next status=success
