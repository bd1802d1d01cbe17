#include "harness/report/formats/html_style.h"

#include <stddef.h>

/* clang-format off */
const char *const html_style[] = {
    /* Okabe and Ito's colours for colour-blind readers, in the catalog's order.
     * Yellow is darkened on white, and blue lightened on black. */
    ":root{color-scheme:light dark;--page:#fff;--ink:#1c1f23;--soft:#555d66;"
        "--grid:#e2e5e9;--card:#f6f7f9;--alarm:#b3261e;"
        "--blue:#0072b2;--yellow:#9c9100;--grey:#6b6b6b}",
    "@media screen and (prefers-color-scheme:dark){:root{--page:#15171a;"
        "--ink:#e7e9ec;--soft:#a8b0b9;--grid:#33383e;--card:#1e2125;"
        "--alarm:#ff8f85;--blue:#2f7fe0;--yellow:#f0e442;--grey:#b5b5b5}}",
    ".c0{color:var(--blue)}.c1{color:#d55e00}.c2{color:#009e73}"
        ".c3{color:#cc79a7}.c4{color:#e69f00}.c5{color:var(--yellow)}"
        ".c6{color:#56b4e9}.c7{color:var(--grey)}",
    ".ink{color:var(--ink)}.alarm{color:var(--alarm);font-weight:600}",

    "body{max-width:68rem;margin:0 auto;padding:1rem;background:var(--page);"
        "color:var(--ink);font:15px/1.45 system-ui,sans-serif;"
        "overflow-wrap:anywhere}",
    "h1{font-size:1.35rem;line-height:1.3;margin:.5rem 0}",
    "h1+.finding{font-size:1.2rem}",
    "h2{font-size:1.15rem;margin:2rem 0 .2rem;break-after:avoid}",
    "h3{font-size:1rem;margin:1.4rem 0 .3rem;break-after:avoid}",
    "p{margin:.5rem 0}.finding{font-weight:600}",
    ".about{color:var(--soft);margin-top:0;break-after:avoid}",
    ".failure{border-left:4px solid var(--alarm);padding-left:.7rem}",
    "nav{display:flex;flex-wrap:wrap;gap:.2rem 1rem;margin-top:1rem}",
    "a{color:var(--soft)}",
    "pre{background:var(--card);padding:.6rem;margin:.3rem 0;"
        "white-space:pre-wrap}",

    ".table{overflow-x:auto;margin:.6rem 0}",
    "table{border-collapse:collapse;font-size:.9rem;overflow-wrap:normal;"
        "font-variant-numeric:tabular-nums}",
    "th,td{padding:.2rem .6rem;border-bottom:1px solid var(--grid);"
        "text-align:right}td{white-space:nowrap}",
    ".key{text-align:left}.strong{font-weight:600}",
    "td.key:first-child{white-space:normal;overflow-wrap:anywhere;"
        "min-width:9em}",

    ".charts{display:grid;gap:1rem;align-items:start;"
        "grid-template-columns:repeat(auto-fit,minmax(min(100%,24rem),1fr))}",
    "figure{margin:0;padding:.6rem;border:1px solid var(--grid);"
        "border-radius:6px;font-size:13px;break-inside:avoid;"
        "container-type:inline-size}",
    "figcaption{font-weight:600;margin-bottom:.3rem}",
    "svg{display:block;width:100%;overflow:visible;fill:currentColor}",
    "svg svg{width:auto}.shapes{display:none}",
    "text{fill:var(--soft);font-size:10.5px}",
    ".xticks{height:20px}",
    ".xtitle,.ytitle{color:var(--soft);font-size:12px}"
        ".xtitle{text-align:center}",
    ".plot{padding:10px 16px 0 54px}.field{height:210px}",
    ".rows{padding:0 12px}.row svg{height:24px}",
    ".row{border-bottom:1px solid var(--grid)}",
    ".row div{display:flex;flex-wrap:wrap;gap:0 1em;margin-top:4px}",
    ".row span+span{margin-left:auto;font-variant-numeric:tabular-nums}",
    "@container (min-width:46rem){.row div{display:contents}"
        ".row{display:grid;grid-template-columns:13rem 1fr 12rem;gap:1rem;"
        "align-items:center}.row span+span{order:1}"
        ".rows>:not(.row){width:calc(100% - 27rem);margin-left:14rem}}",
    ".legend{display:flex;flex-wrap:wrap;gap:.1rem 1em;list-style:none;"
        "margin:.4rem 0 0;padding:0}",
    ".legend li{display:flex;gap:.4em}"
        ".legend svg{flex:none;width:26px;height:19px}",

    "svg{stroke-width:1.8;stroke-linejoin:round}"
        ".field path{vector-effect:non-scaling-stroke}",
    ".grid{stroke:var(--grid)}.rule{stroke:var(--ink)}",

    "@media print{nav{display:none}body{font-size:10pt}table{font-size:8pt}"
        ".charts{grid-template-columns:1fr 1fr}.table{overflow:visible}"
        "table{overflow-wrap:anywhere}th,td{padding:.15rem .25rem}"
        "td.key{white-space:normal}}",
    NULL};
/* clang-format on */
