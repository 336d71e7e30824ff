badflow 1
# The fence that follows a change of a key outlives a batch that is dropped, and a change of API.
needs mlx5, mw2, model
vary first = post_send, wr
vary between = nothing, aborted, refused
vary next = post_send, wr

a, b = pair
memory = reg_mr pd=a
window = alloc_mw pd=a
post_bind a api=$first mw=window mr=memory
when between=aborted: batch a api=wr finish=abort
when between=refused: batch a api=wr
when between!=nothing:   post a op=write
when between=refused:   post a op=write sges=a.max_send_sge+1
when between!=nothing: end
w = post a api=$next op=write
post a api=$next op=write
post a api=$first op=local_inv invalidate=window.rkey
post a api=$next op=write flags=signaled|fence
settle
expect w status=success
