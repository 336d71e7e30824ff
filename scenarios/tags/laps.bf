badflow 1
# Tags come and go over several laps of their list and of its queue, with signed WQEs too.
needs tag_matching, model
vary signed = no, yes
vary signaled = yes, no

open_device env_qp_signature=$signed env_srq_signature=$signed
queue = create_cq readers=byte_len|qp_num|tm_info
domain = alloc_pd
shared = create_srq pd=domain max_tags=3 max_ops=4 cq=queue
a, b = pair srq=shared pd=domain
repeat 21
  found = add_tag shared tag=i+1 signaled=$signaled
  dropped = add_tag shared tag=0x7777
  settle query=no
  post a tag=i+1
  remove_tag dropped
  settle query=no
  sync_tags shared
  settle query=no
  expect found status=success tag=i+1
end
