badflow 1
# A QP that has gone back to RESET refuses work again.
needs !iwarp
vary type = reliable, ud
vary work request = send "post a api=post_send", wr "post a api=wr", receive "post_recv a"
vary from = rts, err
when work=wr: needs wr_api
when type=reliable work=wr from=rts: mirrors test_post_send_qp_state_bad_flow
when type=reliable work=receive from=rts: mirrors test_post_receive_qp_state_bad_flow

a, b = pair type=$type state=$from
modify_qp a state=reset
w = $request
settle
expect w result=refused completions=0
expect w result=einval if=efa
