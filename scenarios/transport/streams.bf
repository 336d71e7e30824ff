badflow 1
# A DC initiator's streams carry requests, and an error stops only its own until that is reset.
needs dci_streams
vary case = traffic, error, too_many
when case=error: needs model

when case=too_many: made = create_qp type=dc log_streams=dev.log_streams+1
when case=too_many: expect made result=refused
a, b = pair type=dc log_streams=2 log_errored=1
target = reg_mr pd=b
when case=error: bad = post a op=write stream=1 remote=target:0:target.rkey+1
when case=error: flushed = post a op=write stream=1
other = post a op=write stream=3
settle
when case=error: reset = reset_stream a stream=1
again = post a op=write stream=1
settle
when case=error: expect bad status=rem_access_err
when case=error: expect flushed status=wr_flush_err
when case=error: expect reset result=ok
expect other status=success data=other
expect again status=success data=again
expect a state=rts
