<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-costfit">
    <comment>costfit lab</comment>
    <comment xml:lang="ko">costfit 실습 파일</comment>
    <sub-class-of type="application/zip"/>
    <icon name="costfit"/>
    <glob pattern="*.costfit"/>
  </mime-type>
</mime-info>
