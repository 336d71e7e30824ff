badflow 1
# Queues that share a CQ complete and flush in any order among themselves, and each in its own.
needs model
vary order choices = overtaking interleave=1, mixed interleave=9, newest_first newest_first=yes
vary receives first second need = own b d "", shared s s srq
vary cq = plain, ex
needs $need

choose $choices
q = create_cq cqe=128 via=$cq
when receives=own: a, b = pair cq=q peer_cq=q
when receives=own: c, d = pair cq=q peer_cq=q
when receives=shared: s = create_srq max_wr=7
when receives=shared: a, b = pair cq=q peer_cq=q srq=s
when receives=shared: c, d = pair cq=q peer_cq=q srq=s
repeat 5
  repeat 3
    r = post_recv $first
    post_recv $second
    w = post a len=i+1
    post c len=i+40
  end
  settle
end
other = alloc_pd
foreign = reg_mr pd=other
bad = post a sge=foreign:0:64
flushed = post a
post_recv $second
late = post c
settle
expect r status=success completions=15
expect w status=success completions=15
expect bad status=loc_prot_err
expect flushed status=wr_flush_err
expect late status=success
