libdriver_a_SOURCES += conclude.c conclude.h report.c report.h report_html.c report_junit.c report_tap.c report_xml.c
