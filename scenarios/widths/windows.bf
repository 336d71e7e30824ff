badflow 1
# A window keeps every bit of its address, length and key, and its QP's number. It may be based at zero.
needs model
vary kind need type api = one mw1 1 bind_mw, two mw2 2 post_send, two_wr mw2 2 wr
vary base iova rights = high 0xa5c3f196e1d2b000 "", low 0x5a3c0e691e2d4000 "", zero 0xa5c3f196e1d2b000 "|zero_based"
omit kind=one base=zero
needs $need

choose next_number=0xa5c3f1 next_key_tag=0xa5
a, b = pair
memory = reg_mr pd=b len=0x20000 iova=$iova
window = alloc_mw pd=b mw_type=$type
post_bind b api=$api mw=window mr=memory offset=0x101 len=0x1a5c3 access=remote_write|remote_read$rights
settle
first = post a op=write remote=window:0
last = post a op=read len=100 remote=window:0x1a5c3-100
beyond = post a op=write len=1 remote=window:0x1a5c3
settle
expect first status=success data=first
expect last status=success data=last
expect beyond status=rem_access_err
