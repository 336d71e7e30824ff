badflow 1
# The count of unexpected messages that a program hands back may need more than a byte.
needs tag_matching, model

queue = create_cq readers=byte_len|qp_num|tm_info side=peer
shared = create_srq max_tags=4 cq=queue side=peer
a, b = pair srq=shared
repeat 26
  repeat 10: post_recv shared
  repeat 10: post a tag=9
  settle query=no
end
late = add_tag shared tag=9 unexpected=260
settle
post a tag=9
kept = add_tag shared tag=6
last = remove_tag kept
settle
expect late status=success wc_flags=tm_match
expect last status=success wc_flags!=tm_sync_req
