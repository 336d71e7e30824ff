badflow 1
# A window is bound and used, perhaps revoked, and used again.
weight 5
needs mw2
vary mw_type weight needs = 1 1 mw1, 2 2 ""
vary extent range = whole "", part "offset=64 len=$len", empty len=0
vary names_api bind_api weight = no "" 2, yes api=$api 1
vary revoke = no, local_inv, destroy_mr, destroy_mw, rebind, send_inv
vary is_stale key = no "", yes :w.old_rkey

a, b = pair
y = reg_mr pd=b
w = alloc_mw pd=b mw_type=$mw_type
post_bind b mw=w mr=y $range $bind_api
settle
post a op=$one_sided remote=w:0
settle
when revoke=local_inv: post b api=$api op=local_inv invalidate=w.rkey
when revoke=destroy_mr: destroy y
when revoke=destroy_mw: destroy w
when revoke=rebind: post_bind b mw=w mr=y
when revoke=send_inv: post_recv b
when revoke=send_inv: post a api=$api op=send_inv invalidate=w.rkey
settle
post a op=$one_sided remote=w:0$key
