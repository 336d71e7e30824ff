badflow 1
a, b = pair rnr_retry=255 sig_all=yes
destroy a
post_recv b sges=b.max_recv_sge+1
post_recv b
post a api=auto op=send len=4096 sges=2
post_recv a len=71
post b api=wr op=send len=31
settle
poll b
