# -*- coding: utf-8 -*-
# Installs dist/costfit for one user, with no administrator's rights: makensis -DVERSION=1.2.3 installer.nsi

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

Name "costfit"
OutFile "..\..\dist\costfit-${VERSION}-windows-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\costfit"

!define PROGRAM "$INSTDIR\costfit-gui.exe"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\costfit"
InstallDirRegKey HKCU "${LISTING}" "InstallLocation"

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

!define MUI_ICON "..\..\build\costfit.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}\Contrib\Graphics\Wizard\nsis3-metro.bmp"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Korean

LangString CloseFirst ${LANG_ENGLISH} "costfit is open. Save your work and close it, then try again."
LangString CloseFirst ${LANG_KOREAN} "costfit이 열려 있습니다. 작업을 저장하고 닫은 뒤 다시 시도하세요."
LangString LabFile ${LANG_ENGLISH} "costfit lab"
LangString LabFile ${LANG_KOREAN} "costfit 실습 파일"

# Windows lets nobody write to a program while it runs.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $0 "${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${ExitDo}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(CloseFirst)" /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
!macroend

# Only what was installed goes. Labs that somebody saved in the folder stay.
!macro RemoveProgram
  !insertmacro WaitUntilClosed "${PROGRAM}"
  !insertmacro WaitUntilClosed "$INSTDIR\costfit.exe"
  ${If} ${FileExists} "${PROGRAM}"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
  Delete "${PROGRAM}"
  Delete "$INSTDIR\costfit.exe"
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "..\..\dist\costfit\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath "$DOCUMENTS" # The shortcut starts there, so that file dialogs do too.
  CreateShortcut "$SMPROGRAMS\costfit.lnk" "${PROGRAM}"

  WriteRegStr HKCU "${CLASSES}\.costfit" "" "costfit.lab"
  WriteRegStr HKCU "${CLASSES}\costfit.lab" "" "$(LabFile)"
  WriteRegStr HKCU "${CLASSES}\costfit.lab\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr HKCU "${CLASSES}\costfit.lab\shell\open\command" "" '"${PROGRAM}" "%1"'
  ${RefreshShellIcons}

  WriteRegStr HKCU "${LISTING}" "DisplayName" "costfit"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "${PROGRAM},0"
  WriteRegStr HKCU "${LISTING}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\costfit.lnk"

  DeleteRegKey HKCU "${CLASSES}\.costfit"
  DeleteRegKey HKCU "${CLASSES}\costfit.lab"
  DeleteRegKey HKCU "${LISTING}"
  ${RefreshShellIcons}
SectionEnd
