badflow 1
# The receives before the one that an SRQ refuses can be used at once.
needs virtual, srq

shared = create_srq max_sge=1 side=peer
a, b = pair srq=shared rnr_retry=0
batch shared
  r = post_recv shared
  bad = post_recv shared sges=shared.max_sge+1
end
w = post a
settle
expect bad result=refused
expect r data=w
