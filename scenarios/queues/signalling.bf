badflow 1
# Only signalled or failed requests complete, and the silent ones still do their work.
needs rc
vary api = post_send, wr
vary op = send, write, read
vary sig_all = no, yes
vary middle = good, bad
when api=wr: needs wr_api

a, b = pair sig_all=$sig_all scatter=off
gone = reg_mr pd=a
when op=send: repeat 3: post_recv b
when middle=bad: destroy gone
w1 = post a api=$api op=$op flags=none
when middle=bad: settle
w2 = post a api=$api op=$op flags=none sge=gone:0:64
w3 = post a api=$api op=$op
settle
when sig_all=no: expect w1 completions=0
when sig_all=yes: expect w1 status=success
when middle=good sig_all=no: expect w2 completions=0
when middle=good: expect w3 status=success
when middle=bad: expect w2 status=loc_prot_err
when middle=bad: expect w3 status=wr_flush_err
