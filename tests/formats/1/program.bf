badflow 1
# Every form of format 1.
mirrors test_sample
needs rc, !iwarp
vary api = post_send, wr
vary size bytes = small 0x40, large 4KiB
vary round = 0..1
omit api=wr round=1

a, b = pair type=rc
memory = reg_mr pd=a len=8k access=local_write|remote_read
fill memory:0:8 number=7
repeat 2: r = post_recv b len=$bytes
batch a api=$api
  w = post a sge=memory:0:${bytes} flags=signaled
  post a len=a.max_inline/2 \
    flags=signaled|inline
end
bad = post a op=write sge=memory:memory.end-1:2:memory.lkey
settle
when size=small: expect w status=IBV_WC_SUCCESS completions=1
expect bad status=loc_prot_err|wr_flush_err if=rc unless=iwarp
expect_bytes memory:0:8 number=7
