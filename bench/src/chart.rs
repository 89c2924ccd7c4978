//! The chart in docs/benchmarks.md.

/// Draws a bar for each call and its nanoseconds, into `target/bench.svg`.
pub fn write(bars: &[(&str, f64)]) {
    let longest = bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
    let height = 44 + 30 * bars.len();
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{height}" font-family="sans-serif" font-size="14">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-weight="bold">Nanoseconds a call on PostgreSQL {}; idmint in green</text>
"##,
        pg_test::major()
    );
    for (i, (call, nanos)) in bars.iter().enumerate() {
        let (top, width) = (40 + 30 * i, nanos / longest * 410.0);
        let colour = if call.contains("_generate") { "#1a7f5a" } else { "#9aa3ad" };
        let (line, end) = (top + 16, width + 238.0);
        svg += &format!(
            r#"<text x="222" y="{line}" text-anchor="end">{call}</text><rect x="230" y="{top}" width="{width:.0}" height="22" fill="{colour}"/><text x="{end:.0}" y="{line}">{nanos:.0}</text>
"#
        );
    }
    let folder = std::env::var("TARGET").expect("run this through make");
    std::fs::write(format!("{folder}/bench.svg"), svg + "</svg>\n").unwrap();
}
