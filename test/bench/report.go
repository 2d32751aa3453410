package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

func heading(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func targetsHeading(title string) {
	heading(title, "Work", "Measured", "Against", "Ratio", "Target", "Met")
}

// judge prints a row whose ratio should be at most the limit.
func judge(work, measured, against string, ratio, limit float64) {
	met := "yes"
	if ratio > limit {
		met = "**no**"
	}
	row(work, measured, against, fmt.Sprintf("%.3f", ratio), fmt.Sprint(limit), met)
}

func judgeTime(work string, measured *contender, againstWhat string, against *contender, limit float64) {
	judge(work, measured.String(), againstWhat+": "+against.String(), measured.time().Seconds()/against.time().Seconds(), limit)
}

func judgeSize(work string, measured int64, againstWhat string, against int64, limit float64) {
	judge(work, megabytes(measured), againstWhat+": "+megabytes(against), float64(measured)/float64(against), limit)
}

// String gives the median, and the range that shows how noisy the machine was.
func (c *contender) String() string {
	return fmt.Sprintf("%s s (%s-%s)", seconds(c.time()), seconds(slices.Min(c.times)), seconds(slices.Max(c.times)))
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f", d.Seconds()) }

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
