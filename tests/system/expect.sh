#!/usr/bin/env bash
# Each form of an expect line holds for the right value, and fails for a wrong one.
. "$(dirname "$0")/../lib/check.sh"

replay() {
	cat >program.bf <<EOF
badflow 1
a, b = pair type=ud
r = post_recv b len=100
post a len=24
c, d = pair
m = post_recv d
post c op=send_imm
w = post a flags=none
q = query_qp a
settle
expect $1
EOF
	rm -rf run && "$badflow" replay -d virt_mlx5 -o run program.bf
}

while read -r name field right wrong; do
	check "expect $name $field$right holds" says 0 ' 1 pass' replay "$name $field$right"
	check "expect $name $field$wrong fails" says 1 "$field of " replay "$name $field$wrong"
done <<EOF
r status !=loc_len_err|wr_flush_err !=loc_len_err|success
r byte_len !=63|65 !=1|64
r byte_len =1|64 =1|63
r byte_len =64..64 =65..99
r byte_len =0..64 =0..63
r byte_len !=0..63 !=60..70
r byte_len <65 <64
r byte_len <=64 <=63
r byte_len >63 >64
r wc_flags !=with_imm =with_imm
m wc_flags !=with_inv|grh !=with_imm|with_inv
r src_qp =a.qp_num =b.qp_num
r qp_num =b.qp_num =a.qp_num
q max_send_wr =a.max_send_wr >a.max_send_wr
EOF
check "= wants all of several flags, and says so" says 1 'expected wc_flags with_imm\|with_inv' replay 'm wc_flags=with_imm|with_inv'
check "a field that never came fails != too" says 1 'status of .* is missing' replay 'w status!=success'
