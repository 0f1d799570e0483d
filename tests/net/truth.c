/* A connection through the gateway behaves as one without it. */
#include "internet.h"

#define same_as_outside(script, out)                                                               \
	do {                                                                                       \
		net_prints(script, out);                                                           \
		net_prints("inside '" script "'", out);                                            \
	} while (0)

Test(net_truth, a_closed_port_is_refused_at_connect)
{
	usual_internet();
	same_as_outside("probe connect 203.0.113.10:81 [2001:db8:2::10]:81 203.0.113.10:7; "
			"probe udp 203.0.113.10:9 [2001:db8:2::10]:9",
			"ECONNREFUSED ECONNREFUSED open\nECONNREFUSED ECONNREFUSED");
}

Test(net_truth, silence_is_passed_on_as_silence)
{
	usual_internet();
	same_as_outside("curl -s --connect-timeout 0.3 192.0.2.99 || echo $?", "28");
}

Test(net_truth, an_offline_host_makes_an_offline_sandbox)
{
	internet("--no-route");
	net_prints("inside 'probe udp 203.0.113.10:7'", "ECONNREFUSED");
	/* Now and then the kernel takes only the reset that follows the ICMP error. */
	net_prints("inside 'for to in 203.0.113.10 [2001:db8:2::10]; do "
		   "probe connect $(yes $to:80 | head -200) | grep -o ENETUNREACH | uniq; done'",
		   "ENETUNREACH\nENETUNREACH");
}

Test(net_truth, half_close_and_resets_get_through)
{
	usual_internet();
	same_as_outside("probe half_close site.test:9001; probe await_reset site.test:9002",
			"100000\nlast words, ECONNRESET");
	net_runs("inside 'probe send_reset site.test:9003'; await grep reset /home/net/count.log");
}

Test(net_truth, a_reader_that_stalls_holds_the_writer_back)
{
	usual_internet();
	same_as_outside("probe flood site.test:9004", "held back");
}

Test(net_truth, bulk_arrives_intact_on_more_streams_than_there_are_pipes)
{
	usual_internet();
	net_prints("inside 'probe bulk site.test:7 6'", "6 intact");
}

Test(net_truth, what_a_command_sends_before_it_ends_arrives)
{
	usual_internet();
	net_runs("inside 'probe send_and_leave 203.0.113.10:9001 9000000'; "
		 "await grep -x 9000000 /home/net/count.log; "
		 "dev-sandbox -- bash -c 'echo bye >/dev/udp/203.0.113.10/7'; "
		 "await grep -x 4 /home/net/udp.log");
}

Test(net_truth, idle_connections_are_kept_alive_outside)
{
	usual_internet();
	net_runs("enter; tell 'exec 5<>/dev/tcp/203.0.113.10/7; echo hi >&5; read -r <&5'; "
		 "await 'ss -Htno dst 203.0.113.10:7 | grep keepalive'; leave");
}

Test(net_truth, it_looks_like_an_ordinary_machine)
{
	usual_internet();
	net_prints(
		"inside 'ip route show default | cut -d\" \" -f1,2; probe bind 203.0.113.10:8080; "
		"exec 5<>/dev/tcp/203.0.113.10/8080; probe bind 0.0.0.0:8080'",
		"default via\nEADDRNOTAVAIL\nbound");
}
