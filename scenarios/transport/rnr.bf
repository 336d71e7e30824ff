badflow 1
# A send that finds no receive fails once its RNR retries are spent, or waits for ever with 7.
needs !iwarp
vary api = post_send, wr
vary op need = send "", send_imm immediate, write_imm write
vary rnr_retry = 0, 1, 6, 7
vary type = reliable, srq
needs $need
when api=wr: needs wr_api
when api=post_send op=write_imm: needs !efa
when type=srq: needs srq

when type=srq: shared = create_srq side=peer
when type=srq: a, b = pair rnr_retry=$rnr_retry srq=shared
when type=reliable: a, b = pair rnr_retry=$rnr_retry
w = post a api=$api op=$op
settle
when rnr_retry!=7: expect w status=rnr_retry_exc_err
when rnr_retry!=7: expect a state=err if=rc
when rnr_retry=7: expect w completions=0
when rnr_retry=7 type=srq: r = post_recv shared
when rnr_retry=7 type=reliable: r = post_recv b
settle
when rnr_retry=7: expect w status=success
when rnr_retry=7: expect r status=success
expect b state=rts
