badflow 1
# A bad signature stops a pipelined QP before its fenced send, which can then be cancelled.
needs signature
vary check mask = good 0, bad 0xf0
vary then = cancel, go_on
omit check=good then=cancel
when check=good: mirrors test_mkey_sig_pipelining_good
when check=bad then=cancel: mirrors test_mkey_sig_pipelining_bad

a, b = pair scatter=off qp_flags=sig_pipelining
near = reg_mr pd=a len=516
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key sge=near:0:516 mem_sig=crc32 check_mask=$mask
settle
r = post_recv b
batch a api=wr
  post a op=write sge=key:0:512 flags=none
  answer = post a len=16 flags=signaled|fence
end
settle
found = check_mkey key
when check=good: expect found error=none
when check=bad: expect found error=bad_guard
when check=bad: expect a event=sq_drained state=sqd
when check=bad: expect answer completions=0
when check=bad: expect r completions=0
when then=cancel: cancelled = cancel a answer
when then=cancel: other = post a api=wr len=24
when check=bad: modify_qp a state=rts
settle
when then=cancel: expect cancelled count=1
when then=cancel: expect r byte_len=24 data=other
when then=go_on: expect r byte_len=16 data=answer
