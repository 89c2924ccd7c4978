//! A long random run of crashes, clock steps and failovers, for `make soak`.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use pg_test::{Server, Stop, eventually};

use crate::load::{Ledger, Load};

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

#[test]
#[ignore = "long; run it with make soak"]
fn no_id_repeats_through_random_faults() {
    let seed = setting("SEED").unwrap_or(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs());
    let end = Instant::now() + Duration::from_secs(60 * setting("MINUTES").unwrap_or(10));
    println!("SEED={seed}");
    let mut random = fastrand::Rng::with_seed(seed);
    let mut server = Server::with_clock("wal_writer_delay = 10s\nlog_min_messages = log");
    let (mut ledger, mut totals) = (Ledger::default(), BTreeMap::<_, u32>::new());
    // The clock wanders, and gains on the whole, so that IDs do not lead it for ever.
    let mut offset = 0.0;
    let mut step = |random: &mut fastrand::Rng| {
        offset += random.f64() * 10.0 - 4.0;
        offset
    };

    while Instant::now() < end {
        let fault = random.choice(["killed backends", "crashes", "restarts", "failovers"]).unwrap();
        let standby = (fault == "failovers").then(|| server.standby(step(&mut random)));
        let load = Load::start(&server);
        for _ in 0..random.u32(0..4) {
            server.set_clock(step(&mut random));
            *totals.entry("clock steps under load").or_default() += 1;
            sleep(Duration::from_millis(random.u64(0..700)));
        }
        match fault {
            "killed backends" => server.kill_backend(step(&mut random)),
            "crashes" => server.restart(Stop::Crash, step(&mut random)),
            "restarts" => server.restart(Stop::Clean, step(&mut random)),
            _ => {
                server.stop(Stop::Clean);
                server = standby.unwrap();
                server.connect().run("SELECT pg_promote(wait => false)");
                eventually("it is promoted", || server.connect().holds("NOT pg_is_in_recovery()"));
            }
        }
        ledger.record(load.finish());
        *totals.entry(fault).or_default() += 1;
    }
    println!("{} IDs, none repeated or out of order, through {totals:?}", ledger.count());
}
