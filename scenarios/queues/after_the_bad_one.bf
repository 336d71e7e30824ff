badflow 1
# Once a batch has a bad request, no builder or setter after it has any effect.
needs wr_api, write, read, immediate
vary wide args need = no "" "", yes "max_inline=80 qp_flags=inline_write|hints" inline_write
vary fault bad = sges "sges=a.max_send_sge+1", inline "len=a.max_inline+1 flags=signaled|inline", \
  unsignalled flags=none
needs $need
when fault=unsignalled: needs efa
needs !rxe

a, b = pair $args
repeat 2: r = post_recv b
early = post a api=wr
list = batch a api=wr
  post a $bad
  post a setter=list
  post a op=send_imm len=8 flags=signaled|inline
  post a len=8 sges=2 flags=signaled|inline
  post a op=read
  post a op=write
  post a op=write_imm
  when wide=yes: post a hints=1
end
next = post a api=wr len=56
settle
expect list result=refused
expect early status=success
expect next status=success
expect r status=success completions=2
