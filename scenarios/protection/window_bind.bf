badflow 1
# A bind needs an MR that allows it, local_write for writable windows, and a range inside the MR.
vary kind need type api = one mw1 1 bind_mw, two mw2 2 post_send, two_wr mw2 2 wr
vary fault rights offset len = none "local_write|mw_bind" 0 4096, no_bind local_write 0 64, \
  read_only mw_bind 0 64, longer "local_write|mw_bind" 1 4096, before "local_write|mw_bind" -1 64
needs $need
when kind=two_wr: needs wr_api

a, b = pair
memory = reg_mr pd=b access=$rights
window = alloc_mw pd=b mw_type=$type
bind = post_bind b api=$api mw=window mr=memory offset=$offset len=$len access=remote_write
settle
w = post a op=write len=8 remote=window:8
settle
when fault=none: expect bind status=success opcode=bind_mw
when fault=none: expect w status=success
when fault=no_bind|read_only: expect_bytes memory:0:4096 unchanged=yes
# Whatever the bind has said, the window does not reach the byte outside the MR.
when fault=longer: outside = post a op=write len=1 remote=window:4095
when fault=before: outside = post a op=write len=1 remote=window:0
settle
when fault=longer|before: expect outside status=rem_access_err|wr_flush_err
