badflow 1
# When a QP leaves its CQs, the completions of another keep their payloads and its SRQ gets its slots back.
needs scatter_to_cqe, srq, model
vary version = no, yes
vary size len = 64 30, 128 60
vary how action = destroy "destroy b", reset "modify_qp b state=reset"
vary cqs = one, two
when version=yes: needs virtual

choose cqe_version_0=$version
open_device
domain = alloc_pd
shared = create_srq pd=domain max_wr=7
one = create_cq cqe=15 cqe_size=$size
two = create_cq cqe=15 cqe_size=$size
a = create_qp pd=domain
c = create_qp pd=domain
b = create_qp pd=domain srq=shared cq=one recv_cq=$cqs
d = create_qp pd=domain srq=shared cq=one recv_cq=$cqs scatter=on
connect a b
connect c d
repeat 13
  post_recv shared
  post c
  settle query=no
end
repeat 3
  kept = post_recv shared
  post c len=$len
  read = post d op=read len=$len
  settle poll=no query=no
  post_recv shared
  post a len=$len
  post b op=write
  settle poll=no query=no
end
$action
settle
repeat shared.max_wr: r = post_recv shared
repeat shared.max_wr: post c
settle
expect kept status=success byte_len=$len
expect read status=success data=read
expect r status=success
