badflow 1
# A message that finds no tag takes an ordinary receive, and a new tag counts only once the program has said so.
needs tag_matching, model
vary header opcode = eager tm_recv, no_tag tm_no_tag, fin tm_no_tag
vary len = 20, 60, 200
vary cqe_size = 64, 128
omit header!=eager len=60

# The driver lets the entries of the QP's own CQ decide how much a CQE carries.
open_device env_cqe_size=$cqe_size
queue = create_cq cqe_size=$cqe_size readers=byte_len|qp_num|tm_info side=peer
shared = create_srq max_tags=4 cq=queue side=peer
a, b = pair srq=shared
r = post_recv shared len=256
w = post a tmh=$header tag=9 len=$len
settle
expect r status=success opcode=$opcode byte_len=$len wc_flags!=tm_match data=w
early = add_tag shared tag=5
gone = remove_tag early
sync = sync_tags shared
when header=eager: late = add_tag shared tag=9 unexpected=1
when header!=eager: late = add_tag shared tag=9
settle
when header=eager: expect gone status=success opcode=tm_del wc_flags=tm_sync_req
when header!=eager: expect gone status=success opcode=tm_del wc_flags!=tm_sync_req
expect sync status=success opcode=tm_sync wc_flags!=tm_sync_req
post a tag=9
kept = add_tag shared tag=6
last = remove_tag kept
settle
expect late status=success wc_flags=tm_match
expect last status=success wc_flags!=tm_sync_req
